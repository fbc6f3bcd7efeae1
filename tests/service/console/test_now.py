"""Now, Sources, the feeds' addresses, errors and signing in, without a browser."""

import html
import re
import time
import tomllib
from pathlib import Path

import httpx
import pytest

from service.console.budgets import WAITS
from service.console.errors import STATUSES
from service.store.protocol import AddMember, Claim, Delete
from service.store.reports import REPORT_INDEX, REPORTS, Report
from tests.world.programs import TRIGGER_TOKEN
from tests.world.server import Answer
from tests.world.tls_proxy import TlsProxy

METRO, QUAKE, ROCKET = "青岚市地铁5号线今日开通", "澄川县发生4.8级地震", "星槎三号卫星发射成功"
AS_A_BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8", "Accept-Language": "en"}


def signed_in(world):
    client = world.app().test_client()
    client.post("/login", data={"token": TRIGGER_TOKEN})
    return client


def text_of(answer):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


def read(world, path="/", language="en"):
    answer = signed_in(world).get(path, headers={"Accept-Language": language})
    assert answer.status_code == 200
    return text_of(answer)


def csrf_in(answer):
    return {"csrf": re.search(r'name="csrf" value="(.+?)"', answer.text)[1]}


def test_a_pass_is_running_only_while_it_holds_the_lease(world):
    store = world.runner().services.store
    report = REPORTS.put("killed", Report(id="killed", inputs={}, started=world.now), 600)
    listed = AddMember(REPORT_INDEX, "killed", world.now, 600)
    store.commit([report, listed, Claim("lease", "killed", 60)])
    assert "running" in read(world)
    store.commit([Delete("lease")])
    assert "running" not in (page := read(world))
    assert "The last pass was interrupted" in page


def test_a_removed_sources_fault_goes_before_any_pass(world):
    world.hot_list(METRO)
    world.source("blog", "feed", Answer(status=404))
    world.run()
    assert "Working, with problems" in read(world)
    world.settings["sources"].pop()
    top = read(world).partition("Today")[0]
    assert ("All is well" in top, "blog" in top) == (True, False)


def test_a_removed_models_fault_goes(world):
    world.models.fault = Answer(status=500)
    world.hot_list(METRO)
    world.run()
    assert "HTTP 500" in read(world).partition("Today")[0]
    world.settings["models"] = []
    world.run()
    assert "HTTP 500" not in read(world).partition("Today")[0]


def test_a_fault_that_nothing_has_tried_since_shows_its_age_and_then_goes(world):
    world.channel |= {"chat": "@gone", "max_age_hours": 1}
    world.hot_list(METRO)
    world.run()
    assert "chat not found" in read(world).partition("Today")[0]
    world.run(hours_later=3)
    assert all(text in read(world) for text in ("All is well", "Last seen 3 h ago"))
    world.run(hours_later=22)
    assert "chat not found" not in read(world).partition("Today")[0]


def test_the_budget_says_what_is_left_and_what_the_rest_waits_for(world):
    world.channel |= {"max_per_day": 40, "max_per_pass": 1}
    world.hot_list(METRO, QUAKE, ROCKET)
    world.run()
    before = int(re.search(r"(\d+) left now 2 waiting for the next pass", read(world))[1])
    world.run()
    assert f"{before - 1} left now 1 waiting for the next pass" in read(world)
    world.channel["quiet_hours"] = "19-22"
    world.run()
    assert "0 left now; more at about 22:00 1 waiting for quiet hours" in read(world)
    world.channel |= {"quiet_hours": "", "max_per_day": 2}
    assert "1 waiting for the next pass" in read(world)
    world.run()
    assert "0 left now; more tomorrow 1 waiting for more of the budget" in read(world)


def test_a_digest_is_counted_apart_from_the_budget(world):
    world.settings["digests"] = [{"at": "21:00"}]
    world.hot_list(METRO)
    world.run()
    world.run(hours_later=1.1)
    assert "Posted 1 Digests and watched titles, outside the budget: 1" in read(world)
    assert "awaits your approval" not in read(world)


def test_a_draft_shows_while_it_needs_approval(world):
    world.settings["digests"] = [{"at": "21:00", "needs_approval": True}]
    world.hot_list(METRO)
    world.run()
    world.run(hours_later=1.1)
    assert 'href="/digests/daily/2030-03-04"' in signed_in(world).get("/").text
    assert all(text in read(world) for text in ("awaits your approval", "All is well"))
    world.settings["digests"][0]["needs_approval"] = False
    assert "awaits your approval" not in read(world)


@pytest.mark.parametrize("path", ["/", "/sources"])
def test_a_blocked_source_has_one_name_and_its_fix(world, path):
    world.source("weibo", "weibo", Answer(status=403))
    world.hot_list(METRO, name="other")
    world.run()
    assert "cookie" in read(world, path)
    page = read(world, path, "zh")
    assert ("微博" in page, "weibo" in page) == (True, False)
    assert ("被拦截" in page, "登录" in page, "wants a login" in page) == (True, True, False)


def test_a_reason_calls_a_source_by_its_label(world):
    world.hot_list(METRO)
    world.run()
    page = read(world, f"/events/{world.decisions(METRO)[0].event}", "zh")
    assert ("微博 #1 1.00" in page, "weibo" in page) == (True, False)


@pytest.mark.parametrize(
    ("accepted", "language"),
    [
        ("zh-CN,en;q=0.9", "zh"),
        ("zh-Hant-TW", "zh"),
        ("en-US,zh;q=0.9", "en"),
        ("en;q=0.5,zh-CN;q=0.8", "zh"),
        ("fr,en-GB;q=0.3", "en"),
        ("en;q=0,*", "zh"),
    ],
)
def test_the_language_is_the_browsers(world, accepted, language):
    answer = world.app().test_client().get("/login", headers={"Accept-Language": accepted})
    assert f'<html lang="{language}">' in answer.text


def test_each_feeds_address_is_shown_and_opens(world):
    assert "Feeds are off" in read(world, "/feeds")
    world.settings |= {"feeds": {"key": "a+b/c="}, "digests": [{"name": "早报"}]}
    addresses = re.findall(r"http://\S+", read(world, "/feeds"))
    reader = world.app().test_client()
    assert [reader.get(address).status_code for address in addresses] == [200] * 8
    pasted = (f"/feeds/channels/main.{form}?key=a+b/c=" for form in ("rss", "html"))
    assert [reader.get(address).status_code for address in pasted] == [200, 200]
    assert reader.get("/feeds").status_code == 303
    world.settings["feeds"]["public"] = True
    assert "key=" not in read(world, "/feeds")


def test_a_mistyped_address_is_a_page_for_a_browser_and_json_for_a_program(world):
    world.settings["feeds"] = {"key": "a-key"}
    client = world.app().test_client()
    paths = {"/evnets": 404, "/run": 405, "/feeds/main.rss": 404, "/feeds/channels/main.rss": 401}
    for path, status in paths.items():
        answer = client.get(path, headers=AS_A_BROWSER)
        assert (answer.status_code, answer.mimetype) == (status, "text/html")
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
        assert client.get(path, headers={"Accept": "*/*"}).json["status"] == 401
    assert client.get("/v1/workflow", headers=AS_A_BROWSER).json["status"] == 401


def test_a_bug_gives_a_page_that_keeps_its_details_to_the_log(world, monkeypatch):
    monkeypatch.setattr("service.console.now.read_ledger", lambda *_: 1 / 0)
    answer = signed_in(world).get("/", headers={"Accept-Language": "zh"})
    assert answer.status_code == 500
    assert ("日志" in answer.text, "division" in answer.text) == (True, False)


def test_every_status_and_wait_has_words():
    words = tomllib.loads((Path(__file__).parents[3] / "service/console/words.toml").read_text())
    keys = {f"{kind}_{status}" for kind in ("error", "next") for status in STATUSES}
    assert keys | {f"waits_{wait}" for wait in (*WAITS, "pass", "delivery")} <= words.keys()


def test_signing_out_clears_the_browser_while_the_store_is_down(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    client = signed_in(world)
    form = csrf_in(client.get("/"))
    redis_server.stop()
    assert client.post("/logout", data=form).status_code == 503
    assert client.get("/").location == "/login"


def test_two_replicas_on_redis_behind_a_tls_proxy(world, redis_server):
    world.now = time.time()
    world.settings["store"]["url"] = redis_server.url
    world.settings["feeds"] = {"key": "a-key"}
    world.hot_list(METRO)
    with (
        TlsProxy(world.serve().url, world.serve().url) as proxy,
        httpx.Client(base_url=proxy.url, verify=proxy.trust, headers=AS_A_BROWSER) as client,
    ):

        def post(path, form):
            return client.post(path, data=form, headers={"Origin": proxy.url})

        assert client.get("/events?q=地铁").headers["Location"] == "/login"
        entered = post("/login", {"token": TRIGGER_TOKEN})
        assert entered.headers["Location"] == "/events?q=%E5%9C%B0%E9%93%81"
        assert "Secure" in entered.headers["Set-Cookie"]
        form, copy = csrf_in(client.get("/")), f"hotbrief={client.cookies['hotbrief']}"
        assert "workflow_finished" in post("/run", form).text
        assert world.telegram.headlines() == [METRO]
        assert all("Posted 1" in text_of(client.get("/")) for _ in range(2))
        address = re.search(r"https://\S+rss\S+", text_of(client.get("/feeds")))[0]
        assert METRO in client.get(address).text

        def with_copy():
            client.cookies.clear()
            return client.get("/", headers={"Cookie": copy}).status_code

        post("/logout", form)
        assert [with_copy(), with_copy()] == [303, 303]
        restarted = world.app().test_client(use_cookies=False)
        assert restarted.get("/", headers={"Cookie": copy}).status_code == 303
        post("/login", {"token": TRIGGER_TOKEN})
        assert client.get("/").status_code == 200
