"""Where newsnow, DailyHotApi and RSSHub differ from the sites that they relay."""

import json
from datetime import UTC, datetime
from hashlib import md5

import pytest

from scrapers.fetcher import Fetcher
from scrapers.page import Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS
from service.sources.reader import Reader
from service.store.sources import Checkpoint, Health
from tests.world.sites import dailyhot, newsnow, newsnow_list, rsshub_route

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"
OLDER_FIRST = rsshub_route(
    {"title": METRO, "link": "https://a.example/1", "pubDate": "2030-03-04T01:00:00Z"},
    {"title": QUAKE, "link": "https://a.example/2", "pubDate": "2030-03-04T02:00:00Z"},
)
LINKS = '<a href="https://a.example/1">Comments on Hacker News</a> | <a href="/">Source</a>'


@pytest.fixture
def relay(world):
    def relay(kind, url, path, page, **settings):
        instance = {"kind": url.partition(":")[0], "url": world.sites.url, "access_key": "hub-key"}
        world.settings["aggregators"] = [instance]
        world.settings["sources"] = [{"kind": kind, "url": url, **settings}]
        world.sites.serve(path, page)

    return relay


def items(world):
    services = world.runner().services
    services.store.close()
    settings = services.settings
    reader = Reader(settings, Fetcher(settings.fetch.timeout_seconds), str, world.now)
    return reader.read(settings.sources[0], Health(), Checkpoint()).harvest.items


@pytest.mark.parametrize(
    ("kind", "query", "settings", "first"),
    [
        ("zhihu", "", {}, (METRO, 1)),
        ("rsshub", "?limit=5", {"ranked": True}, (METRO, 1)),
        ("rsshub", "?sorted=true", {"ranked": True}, (QUAKE, 1)),
        ("rsshub", "", {}, (QUAKE, None)),
        ("cls", "", {}, (QUAKE, None)),
    ],
)
def test_rsshub_is_asked_to_keep_a_rankings_order(world, relay, kind, query, settings, first):
    relay(kind, f"rsshub://a/hot{query}", "/a/hot", OLDER_FIRST, **settings)
    item = items(world)[0]
    assert (item.title, item.rank) == first
    [call] = world.sites.calls
    assert call.query["code"] == md5(b"/a/hothub-key").hexdigest()
    assert call.target.count("sorted") <= 1


@pytest.mark.parametrize("kind", ["hackernews", "rsshub"])
@pytest.mark.parametrize(
    ("written", "read"),
    [
        (f"Points: 120<br>{LINKS}", ("", 120)),
        (LINKS, ("", None)),
        ("Points: 120 were scored in the final.", ("Points: 120 were scored in the final.", None)),
    ],
)
def test_rsshubs_links_to_hacker_news_are_no_evidence(world, relay, kind, written, read):
    page = rsshub_route({"title": "Tide tables are free", "description": written})
    relay(kind, "rsshub://hackernews", "/hackernews", page)
    assert [(item.description, item.heat) for item in items(world)] == [read]


def test_newsnow_is_asked_past_its_cache_and_the_source_stays_the_same(world, relay):
    old, new = [{"title": METRO}], [{"title": QUAKE}, {"title": METRO}]
    page = newsnow_list("weibo", old, new, world.now)
    relay("newsnow", "newsnow://weibo", "/api/s", newsnow("weibo", old, world.now))
    world.run()
    world.sites.serve("/api/s", page)
    assert world.run().outputs["new"] == 1
    assert world.telegram.headlines() == [METRO, QUAKE]


@pytest.mark.parametrize(
    ("list_ids", "rank"),
    [
        ("ithome jin10 zaobao gelonghui fastbull-express dongqiudi aihot pcbeta-windows11", None),
        ("solidot cankaoxiaoxi mktnews-flash cls-depth v2ex-share not-yet-known", None),
        ("ifeng sspai 36kr-renqi xueqiu-hotstock github-trending-today unknown-hot", 1),
    ],
)
def test_only_newsnows_hot_lists_are_ranked(list_ids, rank):
    for list_id in list_ids.split():
        page = Page(json.dumps(newsnow(list_id, [{"title": METRO}], 0)).encode())
        assert [item.rank for item in read_items(SCRAPERS["newsnow"], page)] == [rank], list_id


@pytest.mark.parametrize(
    ("route", "hours_old", "is_frozen"),
    [("github", 24.5, False), ("github", 28, True), ("weibo", 4, True)],
)
def test_dailyhot_may_keep_github_for_a_day(world, relay, route, hours_old, is_frozen):
    updated = datetime.fromtimestamp(world.now - hours_old * 3600, UTC).isoformat()
    relay(route, f"dailyhot://{route}", f"/{route}", dailyhot(route, [{"title": METRO}], updated))
    assert ("frozen" in str(world.run().error)) == is_frozen
