"""Editions and articles in a digest's folder."""

import errno
import json
import os
import shutil
import time
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from service.config.load import ConfigError, load_settings
from service.doctor.folders import folder_checks
from service.operator.actions import OperatorAction, submit
from service.replay.replay import replay_passes
from service.sources.timeline import Snapshot
from service.store.digests import edition_id
from tests.world.telegram import CHANNEL, OPERATOR

QUAKE, BANK = "澄川县发生4.8级地震", "望舒银行宣布降息"
TO_MORNING = 12.6
BOTH = ["2030-03-05-daily.html", "2030-03-05-daily.md"]


@pytest.fixture
def folder(world):
    return world.folder / "reports"


@pytest.fixture
def digest(world, folder):
    digest = {"name": "daily", "prefer": "popular", "folder": str(folder)}
    world.settings |= {"digests": [digest], "models": [], "search": []}
    world.settings["alerts"]["silent_hours"] = 0
    return digest


@pytest.fixture
def listed(world, digest):
    world.hot_list(QUAKE, BANK)
    world.run()


@pytest.fixture
def keeping(digest):
    digest["keep_articles"] = True


def files(folder):
    return sorted(str(f.relative_to(folder)) for f in folder.rglob("*") if f.is_file())


def articles(folder):
    return sorted(folder.glob("*/*/*/*.md"))


def sent(world):
    return [post for post in world.telegram.posts_in(CHANNEL) if "每日简报" in post.text[:20]]


def alerts(world):
    return [post.text for post in world.telegram.posts_in(OPERATOR)]


def entry(number, **fields):
    return {"title": f"第{number}号灯塔修缮完工", "link": f"https://blog.example/{number}"} | fields


def full_disk(descriptor):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.usefixtures("on_each_store", "listed")
def test_an_edition_is_written_once_and_outlives_the_store(world, folder):
    assert world.run(TO_MORNING, dry_run=True).status == "succeeded"
    assert not folder.exists()
    world.run()
    assert files(folder) == BOTH
    page, text = (folder / name for name in BOTH)
    assert text.read_text().startswith("# 每日简报 · 2030-03-05")
    assert QUAKE in page.read_text()
    text.write_text("my notes")
    world.run(1)
    world.run(24 * 100)
    assert (text.read_text(), page.exists()) == ("my notes", True)


@pytest.mark.usefixtures("listed")
def test_a_draft_is_written_when_it_is_approved(world, digest, folder):
    digest["needs_approval"] = True
    world.run(TO_MORNING)
    assert not folder.exists()
    approval = OperatorAction(action="approve", event=edition_id("daily", "2030-03-05"))
    submit(world.runner().services, approval)
    assert files(folder) == BOTH


@pytest.mark.usefixtures("keeping")
def test_a_replay_writes_nothing(world, folder):
    world.feed(entry(1))
    rows = [{"title": QUAKE}]
    times = ("2030-03-04T20:00+08:00", "2030-03-05T09:00+08:00")
    timeline = [Snapshot(at=at, source=s, items=rows) for at in times for s in ("weibo", "blog")]
    settings = world.runner().services.settings
    *_, last = replay_passes(settings, lambda: timeline, with_digests=True)
    assert any(post["event"].startswith("digest:") for post in last.log.posts)
    assert not folder.exists()


@pytest.mark.usefixtures("listed")
def test_no_name_chooses_the_path_or_takes_another_digests_files(world, digest, folder):
    names = ("../../up", "AI", "ai", "a/i", "a\\i", "..", "早报" * 200)
    world.settings["digests"] = [digest | {"name": name} for name in names]
    world.run(TO_MORNING)
    written = files(folder)
    assert len({name.casefold() for name in written}) == 2 * len(names)
    assert all("/" not in name and len(name.encode()) < 143 for name in written)
    assert "2030-03-05-up.md" in written


@pytest.mark.usefixtures("listed")
@pytest.mark.parametrize("fault", ["does not exist", "in the way", "No space left"])
def test_a_bad_folder_is_told_of_and_made_up_for(world, digest, folder, fault, monkeypatch):
    inner = folder / "daily"
    digest["folder"] = str(inner)
    if fault != "does not exist":
        folder.mkdir()
    if fault == "in the way":
        inner.touch()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        report = world.run(TO_MORNING)
    [problem] = report.outputs["problems"]
    assert (report.status, len(sent(world))) == ("partial-succeeded", 1)
    assert fault in problem
    assert files(inner) == []
    assert len(alerts(world)) == 1

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    assert world.run(72).status == "succeeded"
    assert (files(inner), len(sent(world))) == (BOTH, 1)
    assert alerts(world)[-1].startswith("✅")


@pytest.mark.usefixtures("listed")
def test_a_pass_that_ends_before_the_write_loses_no_file(world, folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("service.pipeline.execution.write_owed_files", lambda run: None)
        world.run(TO_MORNING)
    assert (len(sent(world)), folder.exists()) == (1, False)
    world.run()
    assert files(folder) == BOTH


def test_the_command_writes_beside_the_configuration_only_what_it_sends(world, digest, folder):
    world.now = time.time()
    digest |= {"folder": "reports", "at": "23:59"}
    world.hot_list(QUAKE)
    world.run()
    assert QUAKE in world.cli("digest").stdout
    assert not folder.exists()
    folder.touch()
    result = world.cli("digest", "--send")
    assert (result.returncode, "in the way" in result.stderr, len(sent(world))) == (0, True, 1)
    folder.unlink()
    digest["title"] = "晨间简报"
    world.cli("digest", "--send")
    assert ["晨间" in file.read_text() for file in folder.iterdir()] == [False, False]
    world.cli("digest", "--send", "--force")
    assert ["晨间" in file.read_text() for file in folder.iterdir()] == [True, True]


def test_doctor_tries_the_folder_and_leaves_nothing(world, digest, folder):
    def finding():
        [check] = folder_checks(world.runner().services.settings)
        return check.run(None)

    assert (finding().status, folder.exists()) == ("ok", False)
    digest["folder"] = str(folder / "daily")
    assert "does not exist" in str(finding().detail)
    folder.touch()
    world.feed(entry(1))
    rows = json.loads(world.cli("doctor", "--json").stdout)
    assert "a file is in the way" in str(rows)


def test_articles_need_a_folder(tmp_path):
    file = tmp_path / "config.toml"
    file.write_text("[[digests]]\nkeep_articles = true\n")
    with pytest.raises(ConfigError, match=r"digests\[0\].keep_articles: it needs a `folder`"):
        load_settings(file, {})


@pytest.mark.usefixtures("keeping")
def test_an_article_is_whole_in_paragraphs_and_never_stored(world, folder):
    long = "守塔人沿着石阶逐级检查。" * 300
    text = f"<p>{long}</p><p>末段的暗号是青梅。</p>"
    world.feed(entry(1, description=text, pubDate="Sat, 02 Mar 2030 17:30:00 GMT"))
    world.run(dry_run=True)
    assert not folder.exists()
    world.run()
    [file] = articles(folder)
    assert str(file.relative_to(folder)).startswith("2030/03/03/第1号灯塔修缮完工-")
    assert file.read_text().split("\n\n") == [
        "# 第1号灯塔修缮完工",
        "blog · 2030-03-03 01:30 +0800",
        "<https://blog.example/1>",
        long,
        "末段的暗号是青梅。\n",
    ]
    stored = str(list(world.runner().services.store.entries()))
    assert ("守塔人" in stored, "青梅" in stored) == (True, False)


@pytest.mark.usefixtures("keeping")
def test_every_entry_of_its_feeds_is_kept_once_and_nothing_else(world, digest, folder, monkeypatch):
    monkeypatch.setattr("service.stages.novelty.stage._MOST_OF_A_FEED", 5)
    digest |= {"sources": ["blog", "weibo"], "max_items": 1, "exclude": ["灯塔"]}
    world.feed(*map(entry, range(8)))
    world.feed(entry(99), name="other")
    world.hot_list(QUAKE)
    world.run()
    assert len(articles(folder)) == 8
    articles(folder)[0].unlink()
    world.feed(*map(entry, range(9)))
    world.run(30)
    assert [file.parent.name for file in articles(folder)] == ["04"] * 7 + ["06"]


@pytest.mark.usefixtures("keeping")
def test_no_title_chooses_the_path(world, folder):
    titles = ["../../../x", "/etc/x", "..", "CON", "nul.txt", "a:b*?", "长" * 400, "🎉", "-rf"]
    titles += ["Same", "Same", "same", ".hidden"]
    dates = ["Fri, 31 Dec 9999 23:59:59 GMT", "Mon, 01 Jan 0001 00:00:00 GMT"]
    world.feed(*(entry(n, title=t, pubDate=dates[n % 2]) for n, t in enumerate(titles)))
    world.run()
    names = [Path(name) for name in files(folder)]
    assert {str(name.parent) for name in names} == {"2030/03/04"}
    assert len({name.name.casefold() for name in names}) == len(titles)
    for name in names:
        assert name.stem.replace("-", "").isalnum()
        assert name.stem[0].isalnum()
        assert 10 <= len(name.name.encode()) < 143


@pytest.mark.usefixtures("keeping")
def test_scraped_text_stays_text(world, folder):
    lines = ["<script>x()</script>", "![a](http://x.example/a)", "# a", "---", "===", "1. a", "```"]
    lines += ["> a", "[a]: http://x.example", "&amp; *a*"]
    item = {"id": "1", "title": "<b>[a](b)</b> #", "content_text": "\n".join(lines)}
    world.source("blog", "feed", {"version": "https://jsonfeed.org/version/1", "items": [item]})
    world.run()
    [file] = articles(folder)
    tokens = [token for token in MarkdownIt().parse(file.read_text()) if token.nesting == 0]
    assert {child.type for token in tokens for child in token.children} == {"text"}
    title, _, *shown = (token.children[0].content for token in tokens)
    assert (title, shown) == (item["title"], lines)


def test_entries_that_were_missed_are_kept_while_their_feed_lists_them(world, digest, folder):
    world.feed(entry(1))
    world.run()
    digest["keep_articles"] = True
    world.run(1)
    assert len(articles(folder)) == 1

    away = folder.rename(world.folder / "away")
    folder.touch()
    world.feed(entry(1), entry(2))
    assert "in the way" in world.run(1).error
    assert "articles of digest daily" in alerts(world)[0]
    folder.unlink()
    away.rename(folder)
    world.run(3)
    assert [file.parent.name for file in articles(folder)] == ["04", "05"]
    assert alerts(world)[-1].startswith("✅")


@pytest.mark.usefixtures("keeping")
def test_what_a_pass_has_no_time_for_is_kept_by_the_next(world, folder, monkeypatch):
    world.feed(entry(1))
    with monkeypatch.context() as patch:
        patch.setattr("service.stages.digest.articles._SHARE_OF_PASS", 0)
        assert "articles wait" in world.run().error
    world.run(1)
    assert len(articles(folder)) == 1


@pytest.mark.parametrize("is_kept", [False, True])
def test_whole_texts_count_towards_what_a_pass_holds(world, digest, folder, is_kept, monkeypatch):
    monkeypatch.setattr("service.stages.scrape.stage._WORKERS", 1)
    monkeypatch.setattr("service.stages.scrape.stage._MOST_CHARACTERS", 50_000)
    digest["keep_articles"] = is_kept
    world.feed(entry(1, description="潮水涨落。" * 30_000))
    world.feed(entry(2), name="other")
    assert ("had no turn" in str(world.run().error)) == is_kept
    texts = [file.read_text().split("\n\n")[-1].strip() for file in articles(folder)]
    assert [(len(text), text[-1]) for text in texts] == [(100_000, "…")] * is_kept
