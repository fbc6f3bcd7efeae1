"""The pages for what is hot now, and for a word's trend."""

import re
from datetime import date, timedelta

import pytest
from bs4 import BeautifulSoup

from service.console.day_chart import day_chart_of
from service.query.trend import Day
from tests.world.desk import Desk
from tests.world.server import Answer

METRO, REWORDED, QUAKE = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了", "澄川县发生4.8级地震"
ROCKET, GOSSIP = "星槎三号卫星发射成功", "新剧云间客大结局 主演发文"
MARKUP = '<img src=x onerror="alert(1)">青岚'


def texts(page, selector):
    return [" ".join(found.text.split()) for found in page.select(selector)]


def refused(desk, path):
    answer = desk.client.get(path, headers={"Accept-Language": "zh"})
    assert answer.status_code == 400
    return BeautifulSoup(answer.text, "html.parser")


@pytest.fixture
def desk(world):
    """The metro is posted and rises, the rocket spreads, the quake falls, and the gossip is new."""
    world.channel["max_per_day"] = 1
    world.hot_list(METRO, name="other", label="别处")
    world.hot_list(QUAKE, ROCKET, METRO)
    world.run()
    world.hot_list(METRO, ROCKET, QUAKE, GOSSIP)
    world.hot_list(METRO, ROCKET, name="other")
    world.run(hours_later=1)
    return Desk(world)


def test_a_row_tells_all_about_its_event_and_leads_to_it(desk):
    page = desk.page("/hot")
    assert texts(page, "a.title") == [METRO, ROCKET, QUAKE, GOSSIP]
    assert texts(page, ".badge") == ["posted", "↑ rising", "↑ rising", "↓ falling", "★ new"]
    assert texts(page, ".places") == [
        "别处 #1 Weibo #1 ↑2",
        "别处 #2 new Weibo #2",
        "Weibo #3 ↓2",
        "Weibo #4",
    ]
    [facts] = texts(page, "#row-4 p.meta")
    assert re.fullmatch(r"★ new entertainment value \d\.\d first seen 03-04 21:00", facts)
    assert texts(desk.page(page.select_one("a.title")["href"]), "h1") == [METRO]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("source=other", [METRO, ROCKET]),
        ("category=entertainment", [GOSSIP]),
        ("direction=falling", [QUAKE]),
        ("source=other&direction=falling", []),
    ],
)
def test_the_filters_narrow_the_rows(desk, query, titles):
    page = desk.page(f"/hot?{query}")
    assert texts(page, "a.title") == titles
    assert ("Nothing that is listed now matches." in page.text) == (not titles)


def test_the_form_and_the_tabs_keep_each_others_choice(desk):
    page = desk.page("/hot?source=weibo&direction=new&limit=1")
    assert [e["value"] for e in page.select("main [selected], main input")] == ["weibo", "new"]
    assert texts(page, ".tabs [aria-current]") == ["★ new"]
    assert [tab["href"] for tab in page.select(".tabs a")[:3:2]] == [
        "/hot?source=weibo",
        "/hot?source=weibo&direction=rising",
    ]


@pytest.mark.parametrize("path", ["/hot", "/trend?q=/./"])
def test_more_rows_are_a_link_away(desk, monkeypatch, path):
    monkeypatch.setattr("service.console.questions._FIRST_ROWS", 2)
    first = desk.page(path)
    address, _, row = first.select_one(".pager a")["href"].partition("#")
    whole = desk.page(address)
    assert texts(first, "a.title") == texts(whole, "a.title")[:2]
    assert (row, bool(whole.find(id=row)), whole.select(".pager")) == ("row-3", True, [])


@pytest.mark.parametrize("path", ["/hot", "/trend?q=青岚"])
def test_an_old_pass_is_flagged(world, desk, path):
    world.now += 600
    assert texts(desk.page(path), "#age:not(.warn)") == ["Last pass: 10 min ago (03-04 21:00)."]
    world.now += 3 * 3600
    [warning] = texts(desk.page(path), "#age.warn")
    assert ("3 h ago" in warning, "out of date" in warning) == (True, True)


def test_a_source_that_cannot_be_read_is_named_as_left_out(world, desk):
    assert not desk.page("/hot").select("#unread")
    world.source("other", "weibo", Answer(status=404))
    world.run(hours_later=3)
    page = desk.page("/hot")
    assert ("别处" in page.select_one("#unread").text, "别处" in page.ol.text) == (True, False)


@pytest.mark.parametrize("path", ["/hot", "/trend?q=青岚"])
def test_an_empty_store_says_that_no_pass_has_run(world, path):
    text = Desk(world).page(path).text
    assert ("No pass is on record" in text, "matches" in text) == (True, False)


@pytest.mark.parametrize(
    ("query", "cause", "kept"),
    [
        ("source=wiebo&category=tech", "wiebo", ["wiebo", "tech"]),
        ("source=other&category=teck", "teck", ["other", "teck"]),
        ("source=other&direction=up", "rising", ["other"]),
        ("source=other&limit=0", "1000", ["other"]),
    ],
)
def test_a_bad_filter_is_explained_in_chinese_under_its_form(desk, query, cause, kept):
    page = refused(desk, f"/hot?{query}")
    [alert] = texts(page, "[role=alert]")
    assert cause in alert
    assert re.search("[一-鿿]", alert)
    assert [field["value"] for field in page.select("main [selected], main input")] == kept


@pytest.mark.parametrize(
    ("words", "cause"), [("!青岚", "请给出要查找的词"), ("岚" * 201, "最多 200 个字符")]
)
def test_bad_words_are_explained_in_chinese_and_stay_in_the_box(desk, words, cause):
    page = refused(desk, f"/trend?q={words}")
    assert cause in page.select_one("[role=alert]").text
    assert page.select_one("input[name=q]")["value"] == words


def test_no_words_and_no_match_get_advice_and_no_chart(desk):
    blank, missed = desk.page("/trend?q=+"), desk.page("/trend?q=火山")
    assert texts(blank, "#summary, svg") == []
    assert texts(missed, "#summary, svg") == ["No title of the last 14 days matches “火山”."]
    assert all("Several words" in page.text for page in (blank, missed))


def test_a_trend_tells_a_day_with_no_pass_from_one_with_no_event(world):
    world.hot_list(QUAKE, METRO)
    world.run()
    world.hot_list(REWORDED, name="other", label="别处")
    world.run(hours_later=1)
    for name in ("weibo", "other"):
        world.hot_list(QUAKE, name=name)
    world.run(hours_later=1)
    world.run(hours_later=48)
    desk = Desk(world)
    page = desk.page(desk.page("/events?q=青岚").select_one("a[href^='/trend']")["href"])
    assert texts(page, "#summary") == [
        "Events in all: 1. The words were first on Weibo at 03-04 20:00."
    ]
    assert [texts(row, "td") for row in page.select("tbody tr")] == [
        ["2030-03-06", "0", "0.0"],
        ["2030-03-05", "no pass"],
        ["2030-03-04", "1", "1.0"],
    ]
    assert (texts(page, ".figure"), len(page.select("rect.no-pass"))) == (["1", "0"], 1)
    assert texts(page, "#row-1 p") == [
        "best ranks Weibo #2 别处 #1",
        "03-04 20:00 – 03-04 21:00 listed for 1 h first on Weibo",
    ]


@pytest.mark.parametrize(("count", "dates", "figures"), [(1, 1, 1), (15, 5, 15), (366, 7, 1)])
def test_the_chart_has_room_for_any_retention(count, dates, figures):
    first = date(2030, 3, 4)
    days = [Day(str(first + timedelta(n)), 1 if n else 900, 1, 1) for n in range(count)]
    chart = day_chart_of(days)
    bars = chart.bars
    assert chart.day_width < 15
    assert all(0 < bar.middle < 100 and bar.height >= 3 for bar in bars)
    assert (sum(b.has_date for b in bars), sum(b.has_figure for b in bars)) == (dates, figures)
    assert (bars[0].has_figure, bars[-1].has_date) == (True, True)


def test_scraped_text_and_arguments_stay_text(world):
    world.hot_list(MARKUP)
    world.run()
    desk = Desk(world)
    pages = [desk.page(path) for path in ("/hot", "/trend?q=青岚")]
    assert [texts(page, "a.title") for page in pages] == [[MARKUP]] * 2
    pages += [desk.page(f"/trend?q=火山{MARKUP}"), refused(desk, f"/hot?source={MARKUP}")]
    assert [page.select("img, [onerror], [style], a[href^=http]") for page in pages] == [[]] * 4
