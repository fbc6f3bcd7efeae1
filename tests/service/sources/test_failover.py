import json
import socketserver
import threading
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from scrapers import Route
from scrapers.registry import SCRAPERS
from tests.world.server import Answer
from tests.world.sites import dailyhot, hot_list, newsnow, rss

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"
WALL = "<title>Sina Visitor System</title>"
MINUTE = 1 / 60


@pytest.fixture
def pages(world, monkeypatch):
    """Weibo with two direct routes, and one instance of each aggregator, all on loopback."""
    weibo, base = SCRAPERS["weibo"], world.sites.url
    direct = [Route("one", f"{base}/one"), Route("two", f"{base}/two", post=lambda now: {"t": now})]
    relayed = [route for route in weibo.routes if not route.url.startswith("http")]
    monkeypatch.setitem(SCRAPERS, "weibo", replace(weibo, routes=direct + relayed))
    world.settings["sources"] = [{"kind": "weibo", "cookie": "SUB=private"}]
    world.settings["aggregators"] = [
        {"kind": kind, "url": base} for kind in ("newsnow", "dailyhot", "rsshub")
    ]
    return world.sites.pages


def asked(world, hours_later=0):
    world.sites.calls.clear()
    world.run(hours_later)
    return [call.path for call in world.sites.calls]


def test_a_login_wall_fails_over_and_the_pass_succeeds(world, pages):
    pages |= {"/one": WALL, "/two": hot_list(METRO)}
    assert world.run().status == "succeeded"
    assert world.sites.calls[1].json == {"t": world.now}
    assert world.telegram.headlines() == [METRO]


@pytest.mark.usefixtures("on_each_store")
def test_no_route_reposts_what_another_gave(world, pages):
    link = f"https://s.weibo.com/weibo?q={METRO}&band_rank=1"
    for path, page in {
        "/one": hot_list(METRO),
        "/api/s": newsnow("weibo", [{"title": f"#{METRO}#"}], world.now),
        "/weibo": dailyhot("weibo", [{"title": "地铁5号线开通", "url": link}]),
        "/weibo/search/hot": rss({"title": METRO, "link": "https://m.weibo.cn/search?q=1"}),
    }.items():
        pages.clear()
        pages[path] = page
        assert world.run(MINUTE).status == "succeeded"
    assert world.telegram.headlines() == [METRO]
    assert {call.path for call in world.sites.calls if call.headers["Cookie"]} == {"/one", "/two"}


def test_a_failing_route_rests_ever_longer_and_is_returned_to(world, pages):
    pages |= {"/one": WALL, "/two": hot_list(METRO)}
    tried = ["/one" in asked(world, 10 * MINUTE) for _ in range(7)]
    assert tried == [True, False, True, False, False, True, False]
    pages["/one"] = hot_list(METRO)
    assert asked(world, hours_later=1) == asked(world) == ["/one"]


def test_with_every_route_resting_the_last_goes_first_and_the_others_follow(world, pages):
    assert world.run().status == "failed"
    pages["/one"] = hot_list(METRO)
    assert asked(world) == ["/weibo/search/hot", "/one"]
    assert world.telegram.headlines() == [METRO]


def test_a_hung_route_leaves_time_for_the_next(world, pages):
    world.settings["pass_seconds"] = 9
    pages |= {"/one": lambda call: Answer(world.sites.drip()), "/two": hot_list(METRO)}
    assert world.run().outputs["posted"] == 1


def test_each_route_is_named_with_its_cause(world, pages):
    pages |= {"/one": WALL, "/two": hot_list(), "/weibo": {"rows": []}}
    pages["/api/s"] = newsnow("weibo", [{"title": METRO}], world.now - 5 * 3600)
    assert world.run().outputs["problems"] == [
        "source weibo: blocked: Weibo's login wall [one], the list is empty [two], "
        "frozen: the list has not changed for 5 hours [newsnow-1], "
        "the layout has changed (KeyError) [dailyhot-2], HTTP 404 [rsshub-3]"
    ]


@pytest.fixture
def garbling_proxy():
    class Garble(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(b"not SOCKS at all")

    with socketserver.TCPServer(("127.0.0.1", 0), Garble) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"socks5://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_a_proxy_that_answers_garbage_fails_only_its_source(world, garbling_proxy):
    world.hot_list(METRO)
    world.hot_list(QUAKE, name="far", proxy=garbling_proxy)
    report = world.run()
    assert (report.status, report.outputs["posted"]) == ("partial-succeeded", 1)
    assert report.error == "source far: unusable answer (ProtocolError) through the proxy"


def test_a_redirect_to_an_impossible_port_fails_only_its_route(world, pages):
    astray = Answer(status=302, headers={"Location": "http://127.0.0.1:99999/"})
    pages |= {"/one": astray, "/two": hot_list(METRO)}
    assert world.run().outputs["posted"] == 1


def test_a_route_that_cannot_make_its_request_fails_alone(world, monkeypatch):
    url = world.sites.serve("/list", hot_list(METRO))
    routes = [Route("signed", url, query=lambda now: {}["key"]), Route("plain", url)]
    monkeypatch.setitem(SCRAPERS, "weibo", replace(SCRAPERS["weibo"], routes=routes))
    world.settings["sources"] = [{"kind": "weibo"}]
    assert world.run().outputs["posted"] == 1


@pytest.mark.parametrize("field", ["rank", "heat", "published"])
def test_an_item_of_the_wrong_types_fails_only_its_source(world, field):
    scraper = f"Scraper(parse=lambda page: [Item(title='A', {field}='high')])"
    (module := world.folder / "odd.py").write_text(f"from scrapers import *\nSCRAPER = {scraper}")
    world.source("odd", "odd", "a list", module=str(module))
    world.hot_list(METRO)
    report = world.run()
    assert (report.status, report.outputs["posted"]) == ("partial-succeeded", 1)
    assert "source odd: the layout has changed" in report.error


def test_with_every_source_down_the_command_fails_and_names_each(world):
    world.source("weibo", "weibo", WALL)
    world.source("blog", "feed", Answer(status=404))
    result = world.cli("run", "--json")
    data = json.loads(result.stdout)["data"]
    assert (result.returncode, data["status"]) == (1, "failed")
    assert "source weibo: blocked: Weibo's login wall; source blog: HTTP 404" in data["error"]


def test_an_aggregator_can_go_without_the_sources_proxy(world, pages, garbling_proxy):
    world.settings["fetch"] = {"proxy": garbling_proxy}
    world.settings["aggregators"][1]["proxy"] = ""
    pages["/weibo"] = dailyhot("weibo", [{"title": METRO}])
    assert asked(world) == ["/weibo"]
    assert world.telegram.headlines() == [METRO]


def test_an_undated_list_is_frozen_after_a_day_and_thaws_without_repeats(world):
    world.hot_list(METRO)
    statuses = [world.run(hours).status for hours in (0, 12, 11.9, 0.2, 5 * 24, 5 * 24)]
    assert statuses == ["succeeded"] * 3 + ["failed"] * 3
    assert "frozen" in world.run().error
    world.hot_list(METRO, QUAKE)
    assert world.run().status == "succeeded"
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_a_source_is_not_asked_within_its_interval(world):
    world.hot_list(METRO, min_interval_seconds=1500)
    assert [len(asked(world, 10 * MINUTE)) for _ in range(4)] == [1, 0, 0, 1]
    assert world.run().status == "succeeded"


def test_a_broken_source_still_counts_as_broken_within_its_interval(world):
    world.source("weibo", "weibo", WALL, min_interval_seconds=1500)
    assert [world.run().status for _ in range(2)] == ["failed", "failed"]


def test_a_stream_is_exempt_from_top_and_shows_no_rank(world):
    rows = [{"id": number, "title": title} for number, title in enumerate((METRO, QUAKE), 1)]
    world.source("cls", "cls", {"data": {"roll_data": rows}}, top=1)
    assert world.run().outputs["posted"] == 2
    assert "财联社 #" not in world.telegram.posts[0].text


def test_a_board_is_asked_for_at_the_aggregator(world, monkeypatch):
    relayed = [route for route in SCRAPERS["cls"].routes if not route.url.startswith("http")]
    monkeypatch.setitem(SCRAPERS, "cls", replace(SCRAPERS["cls"], routes=relayed))
    world.settings["sources"] = [{"kind": "cls"}, {"name": "top", "kind": "cls", "board": "hot"}]
    world.settings["aggregators"] = [{"kind": "rsshub", "url": world.sites.url}]
    world.sites.pages |= {f"/cls/{path}": rss({"title": METRO}) for path in ("telegraph", "hot")}
    world.run()
    assert "top #1 · 财联社" in world.telegram.posts[0].text
    assert "财联社 #" not in world.telegram.posts[0].text


@pytest.mark.usefixtures("on_each_store")
def test_the_sources_command_shows_health(world):
    world.hot_list(METRO)
    world.source("walled", "weibo", WALL)
    world.cli("run")
    world.feed()
    listing = json.loads(world.cli("sources", "--json").stdout)
    assert {"36kr", "page", "miniflux"} < set(listing["kinds"])
    assert [source["status"] for source in listing["sources"]] == ["ok", "failing", "unread"]
    assert "blocked: Weibo's login wall" in world.cli("sources").stdout


def test_an_untitled_flash_is_known_by_its_link_through_rsshub(world):
    world.source("cls", "cls", {"data": {"roll_data": [{"id": 7, "brief": METRO}]}})
    world.run()
    link = "https://api3.cls.cn/share/article/7?os=web"
    world.source("cls", "cls", rss({"title": f"{METRO}，全长三十公里", "link": link}))
    assert (world.run().outputs["new"], world.telegram.headlines()) == (0, [METRO])


def test_a_configured_address_is_asked_as_the_sites_own_is(world):
    world.source("kr", "36kr", {})
    world.source("live", "cls", {})
    world.source("hot", "cls", {}, board="hot")
    world.run()
    calls = {call.path: call for call in world.sites.calls}
    assert (calls["/kr"].method, calls["/kr"].json["partner_id"]) == ("POST", "wap")
    assert calls["/live"].query.keys() >= {"sign", "last_time"}
    assert "sign" in calls["/hot"].query


@pytest.mark.parametrize(
    ("kind", "settings", "hours_old", "is_frozen"),
    [
        ("weibo", {}, 2, False),
        ("weibo", {}, 4, True),
        ("rsshub", {"ranked": True}, 4, True),
        ("rsshub", {}, 4, False),
    ],
)
def test_only_a_ranking_through_rsshub_must_be_fresh(world, kind, settings, hours_old, is_frozen):
    built = formatdate(world.now - hours_old * 3600, usegmt=True)
    head = f"<channel><generator>RSSHub</generator><lastBuildDate>{built}</lastBuildDate>"
    world.source(
        "hot", kind, rss({"title": METRO}).replace(b"<channel>", head.encode()), **settings
    )
    report = world.run()
    assert ("frozen" in str(report.error), report.outputs["posted"]) == (is_frozen, not is_frozen)


@pytest.mark.parametrize("hours", [8 * 24, 30 * 24, -30 * 24])
def test_a_break_or_a_jump_of_the_clock_freezes_no_list(world, hours):
    world.hot_list(METRO)
    statuses = [world.run(later).status for later in (0, 1, hours, 1, 12, 12)]
    assert statuses == ["succeeded"] * 5 + ["failed"]


def test_an_aggregator_is_not_frozen_by_our_clock_alone(world):
    world.source("hot", "weibo", newsnow("weibo", [{"title": METRO}], time.time()))
    world.now = time.time()
    assert world.run(hours_later=30 * 24).status == "succeeded"


def test_no_rest_or_interval_outlasts_itself_when_the_clock_goes_back(world):
    busy = Answer(status=429, headers={"Retry-After": "60"})
    world.source("weibo", "weibo", busy, min_interval_seconds=60)
    world.run(hours_later=1)
    assert asked(world, -1 + 2 * MINUTE) == ["/weibo"]
    assert asked(world) == []
