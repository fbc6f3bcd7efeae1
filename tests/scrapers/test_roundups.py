"""Which entries are split into stories."""

import pytest

from scrapers import Page, feed
from scrapers.parsing import read_items
from tests.world.roundups import ENGLISH, NEWS, PORT, RICE, under_headings
from tests.world.sites import rss

REVIEW = {
    "屏幕明亮而且色彩十分准确": "户外阳光下依然看得清楚。",
    "电池足够支撑两天的使用": "充满一次大约需要四十分钟。",
    "相机在夜间表现出人意料": "暗处的噪点控制得很好。",
}
ONE_SUBJECT = {
    "青岚港新码头今天正式启用": "青岚港新码头可停靠十万吨级货轮。",
    "新码头为青岚港带来更多航线": "青岚港计划在新码头增开三条航线。",
    "青岚港周边居民担心码头噪音": "新码头夜间作业的声音传到了青岚港附近的小区。",
}


def parts(*entries):
    body = rss(*({"title": title, "description": text} for title, text in entries))
    return [item._parts for item in read_items(feed.SCRAPER, Page(body))]


def headings(title, text):
    return [part.heading for part in parts((title, text))[0]]


@pytest.mark.parametrize(
    ("title", "stories"),
    [
        ("青岚港新码头启用；望舒银行下调存款利率", NEWS),
        ("科技早报：青岚港新码头启用等", NEWS),
        ("3 月 4 日｜晨间要闻", NEWS),
        ("青岚港新码头启用", NEWS),
        ("Harbour Weekly #12", ENGLISH),
        ("Ferry crews end their strike, and a library reopens", ENGLISH),
    ],
)
@pytest.mark.parametrize(
    "heading",
    ["<h2>{}</h2>", "<h3><a href='/x'>2. {}</a></h3>", "<p> <strong>{}</strong> </p>"],
)
def test_a_roundup_is_split_at_its_headings(title, stories, heading):
    [found] = parts((title, "<p>Good morning.</p>" + under_headings(stories, heading)))
    assert {part.heading: part.text for part in found} == stories


@pytest.mark.parametrize(
    ("title", "sections"),
    [
        ("星槎手机体验：屏幕好，续航长", REVIEW),
        ("我用星槎手机度过的一周", REVIEW),
        ("青岚港新码头启用", ONE_SUBJECT),
        ("青岚港新码头启用；居民担心噪音", ONE_SUBJECT),
        ("Harbour Weekly #12", {"News": "Ferries run.", "Tools": "A rope.", "Jobs": "A cook."}),
        ("Three things that I learnt this spring", ENGLISH),
    ],
)
def test_an_article_with_subheadings_stays_whole(title, sections):
    assert headings(title, under_headings(sections)) == []


def test_rubrics_and_a_storys_own_subheadings_are_no_stories():
    under_rubrics = (
        "<h2>国内</h2>" + under_headings(NEWS, "<h3>{}</h3>") + "<h2>招聘</h2><p>欢迎。</p>"
    )
    [found] = parts(("科技早报", under_rubrics))
    assert {part.heading: part.text for part in found} == NEWS
    assert headings("科技早报", under_headings(NEWS, "<h2>{}</h2><h3>详情</h3>")) == list(NEWS)


def test_adverts_and_the_columns_own_sections_are_no_stories():
    extras = {"编辑部本周向读者推荐的好物": "欢迎选购。"}
    today = under_headings(NEWS | extras | {"广告｜云间牌保温杯今日半价": "数量有限。"})
    found, _ = parts(("周二早报", today), ("周一早报", under_headings(extras)))
    assert [part.heading for part in found] == list(NEWS)


def test_what_is_kept_is_bounded():
    names = ("".join(chr(0x4E00 + 12 * n + k) for k in range(12)) for n in range(200))
    [found] = parts(("科技早报", under_headings(dict.fromkeys(names, "正文。" * 400))))
    assert (len(found), {len(part.text) for part in found}) == (30, {500})


def test_two_stories_are_enough_where_the_title_names_both():
    two = {heading: NEWS[heading] for heading in (RICE, PORT)}
    assert headings(f"{PORT}；{RICE}", under_headings(two)) == [RICE, PORT]


def test_of_the_real_feeds_only_the_morning_roundups_are_split(real_data):
    files = (real_data / "captures" / "feeds").iterdir()
    items = [item for file in files for item in feed.parse(Page(file.read_bytes()))]
    split = [item for item in items if item._parts]
    assert split == [item for item in items if item.title.count("；") == 2]
    assert sorted(len(item._parts) for item in split) == [12, 12, 12, 13, 18]
