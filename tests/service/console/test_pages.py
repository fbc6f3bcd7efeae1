import re
import tomllib
from pathlib import Path

import pytest

from service.context.view import open_view
from service.editorial.lexicon import CATEGORIES
from service.operator.history import find_events, history_of
from service.store.outbox import State
from service.store.protocol import Claim, Delete
from tests.world.programs import TRIGGER_TOKEN
from tests.world.server import Answer

METRO, REWORDED, QUAKE = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了", "澄川县发生4.8级地震"
GOSSIP = "新剧云间客大结局 主演发文"
CONSOLE = Path(__file__).parents[3] / "service/console"


class Browser:
    def __init__(self, world):
        self.runner = world.runner()
        self.client = world.app(self.runner).test_client()
        self.client.post("/login", data={"token": TRIGGER_TOKEN})

    def get(self, path):
        answer = self.client.get(path, headers={"Accept-Language": "en"})
        assert answer.status_code == 200, answer.text
        return answer.text

    def order(self, action, event, **fields):
        csrf = re.search(r'name="csrf" value="(.+?)"', self.get("/sources"))[1]
        data = {"csrf": csrf, "action": action, "event": event, "channel": "main", **fields}
        answer = self.client.post("/orders", data=data)
        self.runner.wait()
        return answer


@pytest.fixture
def listed(world):
    """One event is posted, one held and one filtered. Gives their ids by title."""
    del world.channel["categories"]
    world.channel["max_per_day"] = 1
    world.hot_list(METRO, QUAKE, GOSSIP)
    world.hot_list(REWORDED, name="other")
    world.source("blog", "feed", Answer(status=404))
    world.run()
    return {decision.title: decision.event for decision in world.decisions()}


def test_nothing_shows_or_changes_without_signing_in(world, listed):
    client = world.app().test_client()
    paths = ["/", "/events", f"/events/{listed[METRO]}", "/review", "/sources", "/digests"]
    answers = [
        *map(client.get, [*paths, "/hot", "/trend?q=青岚", "/digests/daily/2030-03-04.md"]),
        client.post("/orders"),
        client.post("/run"),
    ]
    assert {(answer.status_code, answer.location) for answer in answers} == {(303, "/login")}


def test_the_cookie_is_guarded_and_opens_only_the_console(world):
    client = world.app().test_client()
    answer = client.post(
        "/login", data={"token": TRIGGER_TOKEN}, headers={"Origin": "https://a.example"}
    )
    cookie = answer.headers["Set-Cookie"]
    assert all(flag in cookie for flag in ("HttpOnly", "SameSite=Lax", "Secure"))
    assert TRIGGER_TOKEN not in cookie
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]
    assert client.post("/v1/workflows/run").status_code == 401
    assert [client.post(path).status_code for path in ("/orders", "/run", "/logout")] == [403] * 3
    world.settings["server"]["token"] = "another-token"
    later = world.app().test_client()
    later.set_cookie("hotbrief", client.get_cookie("hotbrief").value)
    assert later.get("/").status_code == 303


def test_wrong_tokens_are_limited_for_each_address(world):
    client = world.app().test_client()

    def attempt(token, address="127.0.0.1"):
        return client.post(
            "/login", data={"token": token}, environ_base={"REMOTE_ADDR": address}
        ).status_code

    assert [attempt(token) for token in (*"abcde", TRIGGER_TOKEN)] == [401] * 5 + [429]
    assert attempt(TRIGGER_TOKEN, "127.0.0.2") == 303


@pytest.mark.usefixtures("on_each_store")
def test_the_pages_show_what_the_passes_did(world, listed):
    browser = Browser(world)
    assert all(text in browser.get("/") for text in ("Working, with problems", "1 / 1", "120 /"))
    assert "HTTP 404" in browser.get("/sources")
    page = browser.get(f"/events/{listed[METRO]}")
    assert all(
        text in page
        for text in (
            "<polyline",
            REWORDED,
            "paper.example",
            "brief · writer",
            "https://t.me/news/1",
        )
    )
    shown = {
        query: [title for title in (METRO, QUAKE, GOSSIP) if title in browser.get(query)]
        for query in (
            "/events?q=五号线",
            "/events?state=held",
            "/events?category=entertainment&page=9",
            "/events?source=other",
            "/review",
            "/review?tab=filtered",
        )
    }
    assert list(shown.values()) == [[METRO], [QUAKE], [GOSSIP], [METRO], [QUAKE], [GOSSIP]]


def test_posting_anyway_passes_the_filter_the_budget_and_quiet_hours(world, listed):
    world.channel["quiet_hours"] = "19-7"
    browser = Browser(world)
    assert (
        browser.order("post", listed[GOSSIP], back="//evil.example").location == "/review?done=post"
    )
    assert world.telegram.headlines() == [METRO, GOSSIP]
    assert world.outcomes(GOSSIP).count("approved") == 1
    assert browser.order("post", listed[GOSSIP]).status_code == 303
    assert world.telegram.headlines() == [METRO, GOSSIP]


def test_a_dismissed_event_stays_out_however_it_grows(world, listed):
    Browser(world).order("dismiss", listed[QUAKE])
    world.hot_list(QUAKE, name="other")
    world.run(hours_later=5)
    assert (world.telegram.headlines(), "dismissed" in world.outcomes(QUAKE)) == ([METRO], True)


def test_an_order_during_a_pass_waits_for_it_and_is_carried_out_once(world, listed):
    browser = Browser(world)
    store = browser.runner.services.store
    store.commit([Claim("lease", "a running pass", 60)])
    for action, title, fields in (
        ("split", METRO, {"items": 2}),
        ("merge", QUAKE, {"other": listed[GOSSIP]}),
        ("dismiss", METRO, {}),
    ):
        assert browser.order(action, listed[title], **fields).location.endswith("done=queued")
    assert world.outcomes(REWORDED) == ["merged"]
    store.commit([Delete("lease")])
    assert "`dismiss` was not carried out" in world.run().error
    world.run()
    assert (world.outcomes(REWORDED).count("split"), world.outcomes(GOSSIP)[-1]) == (1, "merged")


def test_a_draft_can_be_downloaded_and_approved(world, listed):
    world.settings["digests"] = [{"at": "21:00", "needs_approval": True}]
    world.run(hours_later=1.1)
    browser = Browser(world)
    assert "/digests/daily/2030-03-04.md" in browser.get("/digests")
    assert browser.get("/digests/daily/2030-03-04.md").startswith("# 每日简报")
    assert all(text in browser.get("/digests/daily/2030-03-04") for text in ("Approve", GOSSIP))
    assert [browser.order("approve", "digest:daily:2030-03-04").status_code for _ in range(2)] == [
        303,
        303,
    ]
    assert world.telegram.headlines() == [METRO, "每日简报 · 2030-03-04"]


def test_a_dead_store_gives_a_page_that_says_so(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    browser = Browser(world)
    redis_server.stop()
    answer = browser.client.get("/")
    assert (answer.status_code, answer.mimetype, "Redis" in answer.text) == (503, "text/html", True)


def test_every_word_has_both_languages_and_the_choice_is_kept(world):
    words = tomllib.loads((CONSOLE / "words.toml").read_text(encoding="utf-8"))
    templates = "".join(file.read_text(encoding="utf-8") for file in CONSOLE.glob("templates/*"))
    assert {
        *re.findall(r"""\bt\(["']([\w-]+)["']\)""", templates),
        *State,
        *CATEGORIES,
    } <= words.keys()
    assert all(len(pair) == 2 and all(pair) for pair in words.values())
    browser = Browser(world)
    assert ["事件" in browser.get(path) for path in ("/", "/?lang=zh", "/")] == [False, True, True]


def test_a_dismissal_given_while_the_model_writes_stops_the_post(world, listed):
    world.channel["max_per_day"] = 40
    browser, write = Browser(world), world.models.write
    world.models.write = lambda data: browser.order("dismiss", listed[QUAKE]) and write(data)
    world.run()
    assert (len(world.telegram.headlines()), world.outcomes(QUAKE)[-1]) == (1, "dismissed")


def test_a_dismissal_outlasts_a_merge(world, listed):
    browser = Browser(world)
    browser.order("dismiss", listed[GOSSIP])
    browser.order("merge", listed[GOSSIP], other=listed[QUAKE])
    world.channel |= {"max_per_day": 40, "categories": "all"}
    world.run()
    assert len(world.telegram.headlines()) == 1


def test_a_merged_event_keeps_the_history_of_both(world, listed):
    browser = Browser(world)
    [posted] = [decision for decision in world.decisions() if decision.outcome == "posted"]
    browser.order("merge", listed[QUAKE], other=listed[METRO])
    run = open_view(browser.runner.services)
    life = history_of(run, find_events(run, QUAKE)[0])
    assert posted.reason in [str(decision.reason) for decision in life.decisions]
    assert life.calls
