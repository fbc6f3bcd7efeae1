"""Invented responses, for the shapes and rows that no capture has."""

import hashlib
import json

import pytest

from scrapers import Page, ScrapeError
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS
from tests.world.sites import dailyhot, newsnow, rss


def read(kind, body):
    return read_items(
        SCRAPERS[kind], Page(body if type(body) is bytes else json.dumps(body).encode())
    )


@pytest.mark.parametrize(
    ("kind", "body", "url", "heat"),
    [
        (
            "zhihu",
            {"data": [{"target": {"id": 7, "title": "甲"}, "detail_text": "1.5 万热度"}]},
            "https://www.zhihu.com/question/7",
            15_000,
        ),
        (
            "baidu",
            {
                "cards": [
                    {"content": [{"content": [{"word": "顶", "isTop": True}, {"word": "甲"}]}]}
                ]
            },
            "https://www.baidu.com/s?wd=%E7%94%B2",
            None,
        ),
        (
            "douyin",
            {
                "data": {
                    "word_list": [{"word": "顶"}, {"word": "甲", "position": 1, "sentence_id": 7}]
                }
            },
            "https://www.douyin.com/hot/7",
            None,
        ),
        (
            "douyin",
            {"status_code": 0, "word_list": [{"word": "甲", "hot_value": 9}]},
            "https://www.douyin.com/search/%E7%94%B2",
            9,
        ),
        (
            "bilibili",
            {
                "list": [
                    {"keyword": "ad", "stat_datas": {"is_commercial": "1"}},
                    {"keyword": "a b", "show_name": "甲", "heat_score": 9},
                ]
            },
            "https://search.bilibili.com/all?keyword=a%20b",
            9,
        ),
        (
            "36kr",
            {"data": {"hotRankList": [{"itemId": 7, "templateMaterial": {"widgetTitle": "甲"}}]}},
            "https://www.36kr.com/p/7",
            None,
        ),
        (
            "wallstreetcn",
            {
                "data": {
                    "day_items": [{"title": "甲", "uri": "https://wallstreetcn.com/articles/7"}]
                }
            },
            "https://wallstreetcn.com/articles/7",
            None,
        ),
        (
            "cls",
            {
                "data": [
                    {"id": 6, "title": "广告", "is_ad": 1},
                    {"id": 7, "title": "", "brief": "甲"},
                ]
            },
            "https://www.cls.cn/detail/7",
            None,
        ),
        (
            "hackernews",
            {"hits": [{"title": "甲", "objectID": "7", "points": 9, "story_text": None}]},
            "https://news.ycombinator.com/item?id=7",
            9,
        ),
        (
            "zhihu",
            newsnow("zhihu", [{"title": "甲", "extra": {"info": "2 万热度"}}], updated=0),
            "",
            20_000,
        ),
        ("newsnow", newsnow("ifeng", [{"title": "甲", "extra": {"info": False}}], 0), "", None),
        (
            "toutiao",
            dailyhot("toutiao", [{"title": "甲", "hot": 9, "url": "https://a.example/?utm_a=1"}]),
            "https://a.example/",
            9,
        ),
        ("weibo", rss({"title": "甲", "link": "https://a.example/"}), "https://a.example/", None),
    ],
)
def test_the_one_real_row_is_first(kind, body, url, heat):
    [item] = read(kind, body)
    assert (item.rank, item.title, item.url, item.heat) == (1, "甲", url, heat)


def test_a_stream_has_no_ranks_through_an_aggregator():
    assert read("newsnow", newsnow("cls-telegraph", [{"title": "甲"}], 0))[0].rank is None


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("cls", {"errno": "10012"}, "the site answered with error 10012"),
        ("douyin", b"", "the answer is empty"),
        ("baidu", dailyhot("baidu", []), "the list is empty"),
        ("github", b"<p>New design</p>", "the layout has changed"),
        ("zhihu", {"data": [{"target": {"headline": "甲"}}]}, "the layout has changed"),
    ],
)
def test_each_failure_has_its_own_words(kind, body, cause):
    with pytest.raises(ScrapeError, match=cause):
        read(kind, body)


@pytest.mark.parametrize("kind", SCRAPERS)
@pytest.mark.parametrize("body", [b"<p>Hello", b'{"data": null}', b"[1]", b"{", b"\xff" * 9])
def test_nonsense_is_never_a_list(kind, body):
    with pytest.raises(ScrapeError):
        read(kind, body)


def test_cls_requests_are_signed():
    query, _, sign = SCRAPERS["cls"].routes[0].query(1_900_000_000.5).partition("&sign=")
    assert query == (
        "appName=CailianpressWeb&last_time=1900000000&os=web&refresh_type=1&rn=30&sv=7.7.5"
    )
    assert sign == hashlib.md5(hashlib.sha1(query.encode()).hexdigest().encode()).hexdigest()


def test_baidus_page_escapes_dashes():
    page = rb'<!--s-data:{"cards": [{"content": [{"word": "a-\-b-\-\-c-\\-d"}]}]}-->'
    assert read("baidu", page)[0].title == r"a--b---c-\-d"
