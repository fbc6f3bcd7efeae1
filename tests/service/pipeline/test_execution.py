import sqlite3

from tests.world.models import API_KEY, MODEL
from tests.world.server import Answer, Server
from tests.world.sites import Sites, hot_list
from tests.world.telegram import TOKEN, refusal

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"


def test_one_dead_source_is_partial_and_all_dead_is_failed(world):
    world.source("gone", "feed", Answer(status=404))
    assert world.run().status == "failed"
    world.hot_list(METRO)
    report = world.run()
    assert (report.status, report.error) == ("partial-succeeded", "source gone: HTTP 404")
    assert report.outputs["posted"] == 1


def test_a_dry_run_shows_the_posts_and_changes_nothing(world):
    def dump():
        return list(sqlite3.connect(world.folder / "store.db").iterdump())

    world.hot_list(METRO)
    world.run()
    before = dump()
    world.hot_list(QUAKE, METRO)
    report = world.run(dry_run=True)
    assert [post["title"] for post in report.outputs["posts"]] == [QUAKE]
    assert (report.outputs["posted"], world.telegram.headlines()) == (0, [METRO])
    assert dump() == before
    assert world.run().outputs["posted"] == 1


def test_only_the_named_sources_are_read(world):
    world.hot_list(METRO)
    world.hot_list(QUAKE, name="other")
    world.run(sources=("other",))
    assert [call.path for call in world.sites.calls] == ["/other"]


def test_a_bug_ends_in_a_failed_report_and_frees_the_lease(world, monkeypatch):
    world.hot_list(METRO)
    with monkeypatch.context() as patch:
        patch.setattr("service.pipeline.execution.select", lambda run: 1 / 0)
        assert "ZeroDivisionError" in world.run().error
    assert world.run().outputs["posted"] == 1


def test_a_proxy_applies_only_where_it_is_set(world, monkeypatch):
    class Proxy(Server):
        def answer(self, call):
            return (world.search if call.path == "/search" else world.telegram).answer(call)

    with Proxy() as proxy, Sites() as source_proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        world.settings["telegram"]["proxy"] = world.settings["search"][0]["proxy"] = proxy.url
        world.settings["fetch"] = {"proxy": source_proxy.url}
        world.hot_list(METRO, proxy="")
        world.hot_list(name="abroad")
        source_proxy.serve("/abroad", hot_list(METRO))
        assert world.run().status == "succeeded"
    assert [call.path for call in proxy.calls] == ["/search", f"/bot{TOKEN}/sendMessage"]
    assert [call.path for call in source_proxy.calls] == ["/abroad"]


def test_no_secret_reaches_a_log_report_ledger_or_alert(world):
    secrets = [TOKEN, API_KEY, "cookie-value-123", "feed-key-456"]
    echo = " ".join(secrets)
    world.hot_list(METRO, cookie="SUB=cookie-value-123")
    world.source("private", "feed", Answer(echo, 403))
    world.settings["sources"][1]["url"] += "?key=feed-key-456"
    url = f"{world.models.url}/v1"
    world.settings["models"] = [{"kind": "openai", "url": url, "name": MODEL, "api_key": API_KEY}]
    world.models.fault = Answer({"error": "x" * 340 + echo}, 401)
    world.telegram.faults = [refusal(400, f"Bad Request: chat not found {echo}")]
    world.settings["alerts"]["after_failures"] = 1
    service = world.serve()
    report = service.trigger()
    assert report["status"] == "failed"
    [alert] = world.telegram.posts
    everything = f"{report} {service.log} {alert.text} {world.decisions()}".lower()
    assert [secret for secret in secrets if secret[:10].lower() in everything] == []
