import json
import threading
from dataclasses import replace

import pytest

from prompts.brief import Brief
from service.config.settings import Settings
from service.doctor import container
from service.doctor.examination import examine
from service.doctor.models import judge_brief
from service.store.briefs import Writing
from tests.world.models import API_KEY, MODEL
from tests.world.programs import free_port
from tests.world.server import Answer
from tests.world.sites import hot_list, newsnow
from tests.world.telegram import CHANNEL, FORUM, OPERATOR, TOKEN, TOPIC


@pytest.fixture(autouse=True)
def _on_a_host(monkeypatch):
    monkeypatch.setattr(container, "_MARKS", ())
    for name in container._VARIABLES:
        monkeypatch.delenv(name, raising=False)


def results(world, send=False):
    services = world.runner().services
    found = examine(services, send)
    services.store.close()
    assert all(result.fix for result in found if result.status != "ok")
    return {f"{r.subject} {r.route}" if r.route else r.subject: r for r in found}


def troubles(world):
    return {name: r.status for name, r in results(world).items() if r.status != "ok"}


def test_a_sound_setup_passes_and_nothing_is_posted_or_stored(world):
    world.hot_list("青岚市地铁5号线开通", "澄川县发生地震")
    done = world.cli("doctor", "--json")
    report = json.loads(done.stdout)
    details = {check["subject"]: check["detail"] for check in report["checks"]}
    assert (done.returncode, done.stderr, report["ok"]) == (0, "", True)
    assert {check["status"] for check in report["checks"]} == {"ok"}
    assert details.keys() == {
        *("time zone", "store", "telegram", "channel main", "alert chat"),
        *("search searxng", f"model {MODEL}", "source weibo"),
    }
    assert details["time zone"].startswith("Asia/Shanghai")
    assert details["source weibo"] == "2 items"
    assert "of the 150 in `pass_seconds`" in details[f"model {MODEL}"]
    assert world.telegram.methods == {"getMe", "getChat", "getChatMember"}
    assert not (world.folder / "store.db").exists()


def test_a_failure_exits_1_with_its_fix_and_without_secrets(world):
    world.source("weibo", "weibo", Answer("", 403))
    world.settings["models"][0]["api_key"] = API_KEY
    world.models.fault = Answer({"error": f"bad key {API_KEY}\x1b[2J"}, 401)
    world.telegram.faults = [Answer(f"no route to /bot{TOKEN}", 502)] * 3
    done = world.cli("doctor")
    assert done.returncode == 1
    assert "failure  source weibo: blocked: HTTP 403\n         Fix: set the source's" in done.stdout
    assert "Fix: check its `api_key`" in done.stdout
    assert "Failures: 5." in done.stdout
    for hidden in (API_KEY, TOKEN.partition(":")[2], "\x1b"):
        assert hidden not in done.stdout + done.stderr


@pytest.mark.usefixtures("on_each_store")
def test_a_used_store_is_left_as_it_was(world):
    world.hot_list("青岚市地铁5号线开通")
    world.run()
    store = world.runner().services.store
    before = {entry.key: entry.content for entry in store.entries()}
    assert troubles(world) == {}
    assert {entry.key: entry.content for entry in store.entries()} == before


def test_redis_is_checked_for_cautions_for_writing_and_for_being_up(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    redis_server.client.config_set("appendonly", "no")
    store = results(world)["store"]
    assert (store.status, store.fix) == ("warning", "set `appendonly yes`")
    redis_server.client.execute_command("REPLICAOF", "127.0.0.1", free_port())
    assert "not a replica" in results(world)["store"].fix
    redis_server.stop()
    assert "start Redis" in results(world)["store"].fix


@pytest.mark.parametrize("name", ["text.db", "text.db/store.db"])
def test_a_sqlite_file_that_cannot_serve_fails(world, name):
    (world.folder / "text.db").write_text("not a database, but long enough to be read as one")
    world.settings["store"]["url"] = f"sqlite:///{world.folder / name}"
    assert troubles(world) == {"store": "failure"}


def test_every_route_is_tried_and_one_that_works_is_enough(world):
    world.settings["sources"] = [{"kind": "weibo", "url": "newsnow://weibo"}]
    world.settings["aggregators"] = [
        {"kind": "newsnow", "url": f"{world.sites.url}/{name}"} for name in ("good", "bad")
    ]
    world.sites.serve("/good/api/s", newsnow("weibo", [{"title": "甲地地震"}], world.now))
    assert troubles(world) == {"source weibo newsnow-2": "warning"}
    world.sites.pages.clear()
    assert troubles(world) == {f"source weibo newsnow-{n}": "failure" for n in (1, 2)}


def test_checks_run_side_by_side(world):
    meeting = threading.Barrier(3, timeout=10)

    def page(call):
        meeting.wait()
        return hot_list("甲地地震")

    for name in "abc":
        world.source(name, "weibo", page)
    assert troubles(world) == {}


def test_what_never_answers_fails_at_the_time_limit(world):
    world.settings["pass_seconds"] = 2
    world.source("weibo", "weibo", lambda call: Answer(world.sites.drip()))
    world.models.fault = lambda call: Answer(world.models.drip())
    world.search.fault = lambda call: Answer(world.search.drip())
    hung = {"source weibo url", f"model {MODEL}", "search searxng"}
    assert {name for name, status in troubles(world).items() if status == "failure"} >= hung


@pytest.mark.parametrize("in_container", [True, False])
def test_localhost_inside_a_container_is_named_as_the_cause(world, monkeypatch, in_container):
    if in_container:
        monkeypatch.setenv("container", "docker")
    closed = f"localhost:{free_port()}"
    world.settings["models"][0]["url"] = f"http://{closed}"
    world.settings["telegram"]["proxy"] = f"http://{closed}"
    world.settings["store"]["url"] = f"redis://{closed}/0"
    world.settings["search"][0]["url"] = f"http://{closed}"
    world.settings["sources"] = [{"name": "feed", "kind": "feed", "url": f"http://{closed}"}]
    world.source("gone", "weibo", Answer("", 404))
    found = results(world)
    for name in (f"model {MODEL}", "telegram", "store", "search searxng", "source feed url"):
        assert found[name].status == "failure"
        assert ("localhost is the container itself" in found[name].fix) is in_container
        assert ("host.docker.internal" in found[name].fix) is in_container
    assert "container" not in found["source gone url"].fix


def test_each_model_is_asked_its_own_kind_of_task_with_search_off(world):
    world.settings["search"] = []
    world.settings["models"] = [
        {"name": "absent", "url": world.models.url},
        {"name": MODEL, "url": f"{world.models.url}/v1", "kind": "openai", "tier": "light"},
    ]
    world.settings["models"][1]["api_key"] = API_KEY
    found = results(world)
    assert "`ollama pull absent`" in found["model absent"].fix
    assert found[f"model {MODEL}"].detail == "it labelled a title"


def test_a_model_that_invents_is_a_warning(world):
    brief = {"summary": "线路全长99公里。", "why": "", "points": [], "sources": [1]}
    world.models.write = lambda data: json.dumps(brief)
    assert troubles(world) == {f"model {MODEL}": "warning"}


def test_a_brief_is_judged_against_the_pass():
    settings = Settings.model_validate({"models": [{"name": "m"}]})
    writing = Writing((), Brief(summary="甲地地震。", why="", points=(), sources=(1,)))
    assert judge_brief(settings, 15, writing).status == "ok"
    slow = judge_brief(settings, 30, writing)
    assert slow.status == "warning"
    assert "about 2 of its 5 posts" in str(slow.detail)


def test_search_that_refuses_fails_and_search_that_finds_nothing_warns(world):
    world.settings["search"].append({"kind": "tavily", "url": world.search.url, "api_key": "wrong"})
    world.settings["search"].append({"kind": "duckduckgo", "url": world.search.url})
    assert troubles(world) == {"search tavily": "failure"}
    world.search.articles = lambda query: []
    assert troubles(world)["search searxng"] == "warning"


@pytest.mark.parametrize(
    ("chat", "member", "may_members_write", "status"),
    [
        (CHANNEL, {"status": "administrator", "can_post_messages": False}, True, "failure"),
        (CHANNEL, {"status": "left"}, True, "failure"),
        (FORUM, {"status": "member"}, True, "ok"),
        (FORUM, {"status": "member"}, False, "failure"),
        (FORUM, {"status": "administrator"}, False, "ok"),
        (FORUM, {"status": "restricted", "can_send_messages": False}, True, "failure"),
        (FORUM, {"status": "restricted", "is_member": False}, True, "failure"),
    ],
)
def test_whether_the_bot_may_post(world, chat, member, may_members_write, status):
    world.channel["chat"] = chat
    world.telegram.members[chat] = member
    world.telegram.chats[chat]["permissions"] = {"can_send_messages": may_members_write}
    assert results(world)["channel main"].status == status


def test_faults_of_chats_and_of_the_token(world):
    world.channel["topic"] = TOPIC
    world.settings["alerts"]["chat"] = "12345"
    world.settings["channels"].append({"name": "old", "kind": "telegram", "chat": FORUM})
    world.telegram.moved[FORUM] = "-100300"
    found = results(world)
    assert found["channel main"].fix == "check `topic`"
    assert "chat not found" in found["alert chat"].detail
    assert (found["channel old"].status, found["channel old"].fix) == (
        "warning",
        'set `chat` to "-100300"',
    )
    world.settings["telegram"]["token"] = "1:wrong"
    assert "`telegram.token`" in results(world)["telegram"].fix


def test_send_reaches_every_kind_of_channel_and_alert_route(world):
    world.settings["language"] = "en"
    world.settings["channels"].append({"name": "screen"})
    world.settings["alerts"]["url"] = world.sites.serve("/hook", "ok")
    assert (troubles(world), world.sites.calls) == ({"alert url": "untested"}, [])
    assert {result.status for result in results(world, send=True).values()} == {"ok"}
    test = "A test from hotbrief"
    assert world.telegram.headlines() == world.telegram.headlines(OPERATOR) == [test]
    assert test in world.terminal.getvalue()
    assert [call.json["title"] for call in world.sites.calls] == [test]


def test_other_kinds_of_channel_are_tried_only_with_send(world, monkeypatch):
    monkeypatch.setenv("container", "docker")
    mail = {"host": "localhost", "port": free_port(), "sender": "a@a.example", "to": "b@b.example"}
    world.settings["channels"] = [
        {"name": "hook", "kind": "webhook", "url": world.sites.serve("/hook", "ok")},
        {
            "name": "relay",
            "kind": "apprise",
            "url": world.sites.url.replace("http", "json") + "/hook",
        },
        {"name": "gone", "kind": "webhook", "url": f"{world.sites.url}/private-key"},
        {"name": "mail", "kind": "email", **mail},
    ]
    assert (list(troubles(world).values()), world.sites.calls) == (["untested"] * 4, [])
    found = results(world, send=True)
    statuses = [found[f"channel {c['name']}"].status for c in world.settings["channels"]]
    assert statuses == ["ok", "ok", "failure", "failure"]
    assert [call.path for call in world.sites.calls].count("/hook") == 2
    assert "private-key" not in str(found)
    assert "localhost is the container itself" in found["channel mail"].fix


def test_one_broken_check_hides_no_other(world):
    services = world.runner().services
    broken = replace(services.engines[0], backend=lambda query, deadline: 1 / 0)
    found = examine(replace(services, engines=[broken]), send=False)
    assert [result.subject for result in found if result.status != "ok"] == ["search searxng"]


def test_warnings_about_the_settings_do_not_fail(world):
    world.settings |= {"alerts": {}, "server": {}, "pass_seconds": 200}
    world.channel["interests"] = "chips"
    assert troubles(world) == dict.fromkeys(("alerts", "server", "pass", "interests"), "warning")
    assert world.cli("doctor").returncode == 0
    world.settings["models"][0]["tier"] = "both"
    assert "interests" not in troubles(world)
