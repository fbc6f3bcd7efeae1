"""Editing the files of a running service."""

import gc
import json
import os
import weakref
from pathlib import Path
from types import SimpleNamespace

import pytest

from service.common import snapshot
from service.common.snapshot import Snapshot
from service.config import edits
from service.config.edits import Edits
from service.config.lines import line_of
from service.config.load import load_settings, usual_file
from service.context.wiring import wire
from service.pipeline.execution import PassRequest
from service.pipeline.reloading import Reloader
from service.pipeline.runner import Runner
from tests.world.programs import TRIGGER_TOKEN, eventually, to_toml
from tests.world.telegram import OPERATOR
from tests.world.updates import ChattyTelegram

METRO, FLOOD, FAIR = "青岚市地铁5号线开通", "白沙河上游发生洪水", "云溪县举办国际书展"
BEARER = {"Authorization": f"Bearer {TRIGGER_TOKEN}"}


@pytest.fixture
def telegram():
    with ChattyTelegram() as server:
        yield server


@pytest.fixture
def meanwhile(monkeypatch):
    """What an editor does, one step at a time, while the service waits for the files to settle."""
    steps = []
    monkeypatch.setattr(edits, "time", SimpleNamespace(sleep=lambda _: steps and steps.pop(0)()))
    return steps


@pytest.fixture
def start(world, meanwhile):
    world.settings |= {"language": "en", "models": []}
    world.hot_list(METRO)

    def start(path="", environ=None):
        path, seen = world.config_file if path == "" else path, Snapshot()
        with seen.taking():
            settings = load_settings(path, environ or {})
        reloader = Reloader(Edits(path, environ or {}, settings, seen), world.terminal)
        return Runner(wire(settings, world.terminal, lambda: world.now), reloader)

    return start


def save(world, ending=""):
    file = world.config_file
    file.write_text(file.read_text() + ending)
    return file


def run(runner):
    return runner.start(PassRequest()).result()


def alerts(world):
    return [post.text for post in world.telegram.posts_in(OPERATOR)]


def front_page(world, runner):
    client = world.app(runner).test_client()
    client.post("/login", data={"token": TRIGGER_TOKEN})
    return client.get("/?lang=en").text


def test_a_real_service_follows_edits_and_outlives_a_broken_one(world):
    words = world.folder / "words.txt"
    words.write_text("地铁\n")
    world.settings |= {"language": "en", "models": []}
    world.channel["keyword_file"] = "words.txt"
    world.hot_list(METRO)
    service = world.serve()
    service.trigger()

    words.write_text("地铁\n洪水\n")
    world.hot_list(FLOOD, FAIR, name="added")
    world.settings |= {"log_format": "json", "feeds": {"key": "a-new-key-for-feeds"}}
    world.settings["server"]["port"] = 1
    save(world)
    status, body = service.curl("-d", '{"inputs": {"sources": "added"}}')
    assert status == 200
    assert "server.port" in json.loads(body)["data"]["outputs"]["warnings"][0]
    [_, post] = world.telegram.headlines()
    assert FLOOD in post
    feed = f"{service.url}/feeds/channels/main.rss?key=a-new-key-for-feeds"
    assert FLOOD in service.curl("-X", "GET", url=feed)[1]
    assert "server.port" in json.loads(service.log.splitlines()[-1])["message"]

    file = save(world, "pass_seconds = = 1\n")
    assert [service.trigger()["status"] for _ in range(2)] == ["succeeded"] * 2
    [alert] = alerts(world)
    assert str(file) in alert
    assert f"line {len(world.settings) + 1}" in alert
    assert service.log.count("the last good settings") == 2  # the warning, and the alert

    world.settings["alerts"] |= {"no_trigger_minutes": 0.01, "commands": True}
    save(world)
    service.trigger()
    assert "recovered" in alerts(world)[1]
    eventually(lambda: "No pass has started" in alerts(world)[-1])
    eventually(lambda: world.telegram.open_polls)
    assert service.stop() == 0


def test_each_distinct_fault_is_told_once_and_shown_until_it_is_mended(world, start):
    runner, line = start(), len(world.settings) + 1
    for ending in ("pass_secs = 1\n", "pass_secs = 1\n# why?\n", "\npass_seconds = -1\n"):
        save(world, ending)
        assert run(runner).status == run(runner).status == "succeeded"
    first, second = alerts(world)
    assert f"config.toml, line {line}: pass_secs" in first
    assert f"config.toml, line {line + 1}: pass_seconds" in second
    assert front_page(world, runner).count(f"line {line + 1}") == 1
    save(world)
    assert run(runner).outputs["warnings"] == []
    assert "recovered" in alerts(world)[2]
    assert "last good" not in front_page(world, runner)


def test_a_fault_mended_over_a_restart_is_told_as_mended(world, start):
    runner = start()
    save(world, "[")
    run(runner)
    run(start())
    broken, mended = alerts(world)
    assert f"line {len(world.settings) + 1}" in broken
    assert "recovered" in mended


def test_a_broken_keyword_file_is_named_with_its_own_line(world, start):
    words = world.folder / "words.txt"
    words.write_text("地铁\n")
    world.channel["watch_file"] = "words.txt"
    runner = start()
    words.write_text("地铁\n/(/\n")
    fault = str(runner.refresh().bad_edit)
    assert "words.txt: line 2" in fault
    assert "config.toml" not in fault


def test_a_refused_trigger_names_the_edit_that_was_refused(world, start):
    client = world.app(start()).test_client()
    world.hot_list(FLOOD, name="added")
    save(world, "pass_secs = 1\n")
    answer = client.post("/v1/workflows/run", json={"inputs": {"sources": "added"}}, headers=BEARER)
    assert answer.status_code == 400
    assert "pass_secs" in answer.json["message"]


@pytest.mark.parametrize("lost", ["sources", "search", "channels", "the text", "the file"])
def test_a_partly_saved_file_does_not_bring_in_the_defaults(world, start, lost):
    runner, file = start(), world.config_file
    before = runner.services.settings
    rest = {key: value for key, value in world.settings.items() if key != lost}
    file.write_text("# settings\n" if lost == "the text" else to_toml(rest))
    if lost == "the file":
        file.unlink()
    services = runner.refresh()
    assert services.settings is before
    assert str(file) in str(services.bad_edit)


def test_the_usual_file_is_noticed_when_it_comes_and_missed_when_it_goes(world, start):
    runner = start(None, {"HOTBRIEF_STORE__URL": world.settings["store"]["url"]})
    usual_file().parent.mkdir(parents=True, exist_ok=True)
    usual_file().write_text("pass_seconds = 77")
    assert runner.refresh().settings.pass_seconds == 77
    usual_file().unlink()
    assert runner.refresh().settings.pass_seconds == 77
    assert runner.services.bad_edit


def test_a_first_channel_does_not_post_from_the_trials_store(world, start):
    del world.settings["channels"], world.settings["store"]
    runner = start()
    world.settings["channels"] = [world.channel]
    save(world)
    assert "restart" in str(runner.refresh().bad_edit)
    assert runner.services.settings.channels[0].kind == "terminal"


def test_an_emptied_keyword_file_does_not_let_everything_through(world, start):
    words = world.folder / "words.txt"
    words.write_text("# mine\n洪水\n")
    world.channel["keyword_file"] = "words.txt"
    runner = start()
    words.write_text("# mine\n")
    run(runner)
    assert not world.telegram.headlines()
    assert "words.txt is now empty" in alerts(world)[0]


@pytest.mark.parametrize("half", [None, "", "sources = [{", "without its last line"])
def test_a_save_that_ends_in_a_moment_is_waited_for(world, start, meanwhile, half):
    runner, file = start(), world.config_file
    if half is None:
        file.unlink()
    else:
        file.write_text(file.read_text().split("language")[0] if "last" in half else half)
    meanwhile.append(lambda: save(world, "pass_seconds = 77\n"))
    services = runner.refresh()
    assert (services.settings.pass_seconds, services.settings.language) == (77, "en")
    assert not services.bad_edit


def test_files_that_keep_changing_wait_for_the_next_pass(world, start, meanwhile):
    runner = start()
    before = runner.services
    save(world, "pass_seconds = 70\n")
    meanwhile += [lambda n=n: save(world, f"pass_seconds = {n}\n") for n in (71, 72, 73)]
    assert runner.refresh() is before
    assert runner.refresh().settings.pass_seconds == 73


def test_only_content_counts(world, start):
    world.settings["pass_seconds"] = 70
    runner = start()
    before, times = runner.services, save(world).stat()
    assert runner.refresh() is before
    world.settings["pass_seconds"] = 71
    os.utime(save(world), ns=(times.st_atime_ns, times.st_mtime_ns))
    assert runner.refresh().settings.pass_seconds == 71


def test_a_link_that_is_turned_to_another_folder_brings_that_folders_words(world, start):
    world.channel["keyword_file"] = "words.txt"
    for folder, word in (("old", "地铁"), ("new", "洪水")):
        (world.folder / folder).mkdir()
        (world.folder / folder / "config.toml").write_text(to_toml(world.settings))
        (world.folder / folder / "words.txt").write_text(word)
    link = world.folder / "link.toml"
    link.symlink_to("old/config.toml")
    runner = start(link)
    link.unlink()
    link.symlink_to("new/config.toml")
    assert runner.refresh().settings.channels[0].keyword_list.text == "洪水"


def test_a_mounted_file_that_was_replaced_outside_needs_a_restart(world, start):
    with world.config_file.open() as held:  # as a mount holds it
        mount = Path(f"/proc/self/fd/{held.fileno()}")
        runner = start(mount)
        (world.folder / "new.toml").write_text("")
        (world.folder / "new.toml").replace(world.folder / "config.toml")
        assert str(mount) in str(runner.refresh().needs_restart)


def test_prompts_are_added_changed_and_removed(world, start):
    (world.folder / "prompts").mkdir()
    world.settings["prompts"] = {"folder": "prompts"}
    runner, file = start(), world.folder / "prompts" / "brief.zh.txt"
    for text in ("写得简短。", "写得平实。"):
        file.write_text(text)
        assert runner.refresh().settings.prompts.own == {"brief.zh.txt": text}
    file.unlink()
    assert runner.refresh().settings.prompts.own == {}


def test_settings_that_share_a_file_get_one_reading_of_it(world, monkeypatch):
    readings = iter([b"one", b"two"])
    monkeypatch.setattr(snapshot, "_read", lambda path: next(readings))
    world.channel |= dict.fromkeys(("keyword_file", "watch_file"), str(world.config_file))
    with Snapshot().taking():
        [channel] = world.runner().services.settings.channels
    assert channel.keyword_list.text == channel.watch_list.text == "one"


def test_a_running_pass_keeps_the_settings_that_it_began_with(world, start):
    runner = start()
    checked = runner.refresh()
    world.channel["exclude"] = ["地铁"]
    save(world)
    assert runner.refresh() is not checked
    assert runner.start(PassRequest(), checked).result().outputs["posted"] == 1


def test_the_environment_still_overrides(world, start):
    runner = start(environ={"HOTBRIEF_PASS_SECONDS": "77"})
    save(world, "pass_seconds = 70\nlease_seconds = 40\n")
    settings = runner.refresh().settings
    assert (settings.pass_seconds, settings.lease_seconds) == (77, 40)


def test_what_needs_a_restart_keeps_its_value_and_is_named(world, start):
    runner, first = start(), json.loads(json.dumps(world.settings))
    before = runner.services.settings
    world.settings["server"] = {"host": "localhost", "port": 1, "token": "another-long-secret"}
    world.settings["store"] = {"url": "sqlite:///other.db", "prefix": "x:", "retention_days": 9}
    save(world)
    keys = "server.host, server.port, server.token, store.url, store.prefix"
    assert keys in run(runner).outputs["warnings"][0]
    assert keys in front_page(world, runner)
    settings = runner.services.settings
    assert (settings.server, settings.store.url) == (before.server, before.store.url)
    assert settings.store.retention_days == 9
    assert not alerts(world)
    assert runner.services.redact("another-long-secret") == "***"
    world.settings = first
    save(world)
    assert not runner.refresh().needs_restart


def test_a_private_scrapers_new_code_needs_a_restart(world, start):
    code = world.folder / "mine.py"
    code.write_text("raise SystemExit")
    runner = start()
    world.source("mine", "mine", "[]", module="mine.py")
    save(world)
    assert runner.refresh().bad_edit
    code.write_text("from scrapers import Scraper\nSCRAPER = Scraper(parse=lambda page: [])\n")
    assert not runner.refresh().unapplied
    code.write_text(code.read_text() + "LIMIT = 1\n")
    assert "sources[1].module" in str(runner.refresh().needs_restart)


def test_the_routes_follow_and_secrets_old_and_new_are_masked(world, start):
    world.settings["feeds"] = {"key": "the-old-key"}
    runner = start()
    client = world.app(runner).test_client()
    world.settings["feeds"], world.channel["name"] = {"key": "the-new-key"}, "renamed"
    save(world)
    run(runner)
    for form in ("rss", "html"):
        address = f"/feeds/channels/renamed.{form}?key=the-"
        assert [client.get(address + k).status_code for k in ("old-key", "new-key")] == [401, 200]
    assert 'channel="renamed"' in client.get("/metrics", headers=BEARER).text
    assert runner.services.redact("the-old-key the-new-key") == "*** ***"


def test_reloads_keep_what_was_learned_and_free_the_rest(world, start):
    words = world.folder / "words.txt"
    words.write_text("地铁")
    world.channel["keyword_file"] = "words.txt"
    runner, earlier = start(), []
    first = runner.services
    for number in range(20):
        words.write_text(f"地铁\n词{number}")
        services = runner.refresh()
        earlier += map(weakref.ref, (services, services.settings.channels[0].keywords))
    gc.collect()
    assert sum(bool(alive()) for alive in earlier) == 2
    for kept in ("store", "titles", "fetcher", "lexicon"):
        assert getattr(services, kept) is getattr(first, kept)
    assert services.engines[0].pacer is first.engines[0].pacer


TEXT = '''\
# url = "a comment"
Language = "zh"
[[sources]]
kind = "weibo"

[[sources]]
kind = "feed"
group = [
  "a",
]
[prompts]
tone = """
folder = "not a setting"
"""
folder = "here"
'''


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("key", "line"),
    [
        ("language", 2),
        ("sources[1].kind", 7),
        ("sources[1].url", 6),
        ("sources[1].group[0]", 8),
        ("prompts.tone", 12),
        ("prompts.folder", 15),
        ("telegram.token", None),
    ],
)
def test_a_key_is_found_on_its_line(key, line, ending):
    assert line_of(key, TEXT.replace("\n", ending)) == line


def test_a_fault_and_its_mending_are_told_in_chinese(world, start, in_chinese):
    runner = start()
    for ending in ("pass_secs = 1\n", "= 1\n", ""):
        save(world, ending)
        run(runner)
    unknown, syntax, mended = alerts(world)
    assert all(f"第 {len(world.settings) + 1} 行" in alert for alert in (unknown, syntax))
    assert "配置" in mended
