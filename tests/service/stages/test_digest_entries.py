from dataclasses import replace

import pytest

from channels.html import to_html
from channels.layout import as_text, lay_out
from channels.markdown import to_markdown
from channels.message import Link, Message, Section
from channels.webhook_json import to_data
from service.stages.digest.entries import entry_for, key_points, plain_entry
from service.store.digests import DigestItem
from service.store.evidence import Snippet

OWN = Link("微博", "https://weibo.example/1")
PAPER = Snippet(title="", text="后厨使用过期原料。", url="https://paper.example/1", site="晨报")
DENIAL = Link("禾风餐饮否认使用过期原料", "https://wire.example/2")
EXPOSE = DigestItem(
    event="a",
    titles=("禾风餐饮被曝使用过期原料",),
    category=None,
    link=OWN,
    evidence=(PAPER,),
    latest=DENIAL,
)


def listed(*names):
    return tuple(Link(name, f"https://list.example/{n}") for n, name in enumerate(names))


NEWS = [f"{name}港今日复航" for name in "甲乙丙丁戊己庚辛壬"]


def titled(title):
    return replace(EXPOSE, event=title, titles=(title,), evidence=(), latest=None)


def digest_of(entry, language="zh"):
    return Message(
        headline="H", kind="digest", language=language, sections=(Section("", (entry,)),)
    )


def test_an_entry_links_its_item_and_names_each_other_source_once():
    item = replace(EXPOSE, listed=(OWN, *listed("晨报", "百度", "百度", "知乎")))
    entry = entry_for(item, PAPER.text, (1,))
    assert entry.sources == (Link("晨报", PAPER.url), OWN)
    assert [link.label for link in entry.other_sources] == ["百度", "知乎"]


def test_an_item_that_is_its_own_evidence_is_linked_once():
    own = Link("晨报的订阅", PAPER.url)
    entry = entry_for(replace(EXPOSE, link=own, listed=(own,)), PAPER.text, (1,))
    assert (entry.sources, entry.other_sources) == ((Link("晨报", PAPER.url),), ())


@pytest.mark.parametrize(
    ("language", "latest", "also", "more"),
    [("zh", "最新：", "另见：", " 等 5 个来源"), ("en", "Latest: ", "Also: ", " and 2 more")],
)
def test_every_form_has_the_latest_and_a_few_other_sources(language, latest, also, more):
    entry = entry_for(replace(EXPOSE, listed=listed(*"甲乙丙丁戊")), PAPER.text, (1,))
    message = digest_of(entry, language)
    assert "".join(span.text for span in lay_out(message)).splitlines()[-2:] == [
        f"{PAPER.text} · 晨报 · 微博 · {also}甲 · 乙 · 丙{more}",
        latest + DENIAL.label,
    ]
    assert as_text(lay_out(message)).endswith(f"{DENIAL.label} ({DENIAL.url})")
    assert f"{latest}[{DENIAL.label}]({DENIAL.url})" in to_markdown(message)
    assert f" · {also}[甲](https://list.example/0)" in to_markdown(message)
    assert f'{latest}<a href="{DENIAL.url}">' in to_html(message)
    assert f"丙</a>{more}" in to_html(message)
    [data] = to_data(message)["sections"][0]["entries"]
    assert (data["latest"]["url"], len(data["other_sources"])) == (DENIAL.url, 5)


@pytest.mark.parametrize("written", [{}, {"a": "禾风餐饮被曝使用过期原料"}])
def test_a_key_point_never_omits_the_latest_development(written):
    points = key_points([EXPOSE, *map(titled, NEWS)], written, "zh")
    assert points == ("禾风餐饮被曝使用过期原料（最新：禾风餐饮否认使用过期原料）", *NEWS[:2])


def test_key_points_repeat_few_of_a_short_digests_headlines():
    items = list(map(titled, NEWS))
    counts = [len(key_points(items[:size], {}, "zh")) for size in range(10)]
    assert counts == [0, 0, 0, 1, 1, 2, 2, 3, 3, 3]
    assert key_points(items[:2], {NEWS[1]: "乙的要点"}, "zh") == ("乙的要点",)


def test_an_english_headline_is_whole_as_a_key_point():
    title = "Harbour authority says the new sea wall will not be finished before the winter"
    assert key_points(list(map(titled, [title, *NEWS])), {}, "en")[0] == title


@pytest.mark.parametrize(
    ("title", "is_bare"),
    [
        *((t, True) for t in ("0.2.0", "v3.1.0-beta.2", "Release 1.4b1", "第 12 期", "2030-03-05")),
        *(
            (t, False)
            for t in ("Quill 0.2.0 adds dark mode", "青岚5号线开通", "Лёд на реке тронулся")
        ),
    ],
)
def test_a_bare_title_is_shown_with_its_sources_name(title, is_bare):
    shown = f"微博 {title}" if is_bare else title
    assert plain_entry(titled(title)).headline == shown
    assert key_points(list(map(titled, [title, *NEWS])), {}, "zh")[0] == shown


def test_a_key_point_that_says_little_alone_has_its_sources_name():
    assert (
        key_points(list(map(titled, ["Weekly notes", *NEWS])), {}, "en")[0] == "微博 · Weekly notes"
    )
