"""Invented responses in the shapes of Weibo's routes."""

import json

import pytest

from scrapers.errors import ScrapeError
from scrapers.page import Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS

TOPIC = "%23%E7%94%B2%23"
SIDE_BAR = [
    {"word": "广告", "is_ad": 1, "num": 9},
    {"word": "甲", "word_scheme": "#甲#", "realpos": 1, "num": 500, "flag_desc": "剧集"},
]
MOBILE = [
    {"desc": "置顶", "pic": "https://img.example/search_stick.png"},
    {"desc": "广告", "promotion": {}},
    {
        "desc": "甲",
        "desc_extr": "剧集 500",
        "scheme": f"https://m.weibo.cn/search?containerid=100103type%3D1%26q%3D{TOPIC}",
    },
]
SUMMARY = f"""<div id="pl_top_realtimehot"><table>
<tr><td class="td-01"><i class="icon-top"></i></td><td class="td-02"><a href="/x">置顶</a></td></tr>
<tr><td class="td-01">1</td><td class="td-02"><a href="javascript:void(0);">广告</a></td></tr>
<tr><td class="td-01">1</td>
<td class="td-02"><a href="/weibo?q={TOPIC}&t=31">甲</a><span>剧集 500</span></td></tr>
</table></div>"""


def read(body):
    text = body if isinstance(body, str) else json.dumps(body)
    return read_items(SCRAPERS["weibo"], Page(text.encode()))


@pytest.mark.parametrize(
    "body",
    [{"data": {"realtime": SIDE_BAR}}, {"data": {"cards": [{"card_group": MOBILE}]}}, SUMMARY],
    ids=["ajax", "mobile", "page"],
)
def test_every_route_gives_the_same_row_without_ads_or_pins(body):
    [item] = read(body)
    assert (item.rank, item.title, item.heat, item.category) == (1, "甲", 500, "剧集")
    assert item.url == f"https://s.weibo.com/weibo?q={TOPIC}"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<title>Sina Visitor System</title>", "blocked"),
        ({"ok": -100, "url": "https://passport.example/"}, "blocked"),
        ({"data": {"realtime": []}}, "the list is empty"),
        ({"data": {"rows": []}}, "the layout has changed"),
        ("<p>Maintenance</p>", "the layout has changed"),
    ],
)
def test_each_failure_has_its_own_words(body, cause):
    with pytest.raises(ScrapeError, match=cause):
        read(body)
