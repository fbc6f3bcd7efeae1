import asyncio
import json

import pytest

from service.operator import regrouping
from service.operator.corrections import correcting
from service.store.lease import between_passes
from service.store.pause import switching
from tests.world.server import Answer

QUAKE, ROCKET, BANK = "澄川县发生4.8级地震", "星槎三号卫星发射成功", "望舒银行宣布降息"
TO_MORNING = 12.6


@pytest.fixture
def news(world):
    """The quake is posted, and the others are not."""
    world.settings["digests"] = [{"name": "daily", "prefer": "popular"}]
    world.channel["max_first_pass"] = 1
    world.hot_list(QUAKE, ROCKET, BANK)


def titles(rows):
    return [row["title"] for row in rows]


def test_the_six_tools_are_read_only_typed_bounded_and_warn_of_their_text(connect):
    assistant = connect()
    tools = assistant.using(lambda client: client.list_tools()).tools
    assert {tool.name: tool.input_schema.get("required", []) for tool in tools} == {
        **{"hot_now": [], "trend": ["text"], "search_events": ["text"]},
        **{"event": ["id"], "digest": [], "status": []},
    }
    for tool in tools:
        hints = tool.annotations
        assert hints.read_only_hint
        assert (hints.destructive_hint, hints.open_world_hint) == (False, False)
        assert "untrusted text from the web" in tool.description
        assert tool.output_schema["required"] == ["note", "result"]
        for argument in tool.input_schema["properties"].values():
            assert argument.keys() & {"maxLength", "maximum"}
    assert "untrusted text from the web" in assistant.server.instructions


@pytest.mark.usefixtures("on_each_store", "news")
def test_an_empty_store_says_so_and_the_same_server_sees_later_passes(world, connect):
    assistant = connect()
    for tool, arguments in {"hot_now": {}, "trend": {"text": "地震"}, "status": {}}.items():
        assert "No pass is on record" in assistant.ask(tool, **arguments)[0]
    assert "No pass is on record" in assistant.ask("search_events", text="地震")[0]
    assert "No such edition" in assistant.ask("digest")[0]
    assert assistant.ask("status")[1]["state"] == "unstarted"

    world.run()
    world.now += 600
    note, hot = assistant.ask("hot_now", limit=2)
    assert titles(hot["events"]) == [QUAKE, ROCKET]
    assert note.startswith("There are 1 more events beyond `limit`. The last pass was 10 min ago")
    assert titles(assistant.ask("trend", text="卫星")[1]["events"]) == [ROCKET]
    [found] = assistant.ask("search_events", text="地震 澄川")[1]["events"]
    assert (found["title"], found["sources"], found["posted"]) == (QUAKE, ["weibo"], True)
    for tool in ("trend", "search_events"):
        assert assistant.ask(tool, text="台风")[0].startswith("No event matches.")


@pytest.mark.usefixtures("news")
@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("hot_now", {"source": "webo"}, "did you mean `weibo`"),
        ("hot_now", {"category": "weather?"}, "category: `weather?` is not known"),
        ("hot_now", {"limit": 101}, "less than or equal to 100"),
        ("trend", {"text": "!地震"}, "give a word"),
        ("trend", {"text": "震" * 201}, "at most 200 characters"),
        ("search_events", {"text": " "}, "give a word"),
        ("search_events", {"text": "地震 !澄川"}, "only `trend` reads"),
        ("search_events", {"text": "/地震|卫星/"}, "only `trend` reads"),
        ("event", {"id": "f00\0d"}, "no event of the last 14 days has the id `f00d`"),
        ("digest", {"name": "dayly"}, "did you mean `daily`"),
        ("digest", {"date": "yesterday"}, "YYYY-MM-DD"),
    ],
)
def test_a_bad_argument_is_explained(connect, tool, arguments, words):
    assert words in connect().refusal(tool, **arguments)


@pytest.mark.usefixtures("on_each_store", "news")
def test_an_event_has_its_brief_evidence_items_and_decisions(world, connect):
    world.run()
    world.hot_list(ROCKET, QUAKE)
    world.hot_list(QUAKE, name="other")
    world.run(1)
    assistant = connect()
    note, event = assistant.ask("event", id=assistant.id_of(QUAKE))
    [post] = [post for post in world.telegram.posts_in(world.channel["chat"]) if QUAKE in post.text]
    assert note == ""
    assert event["brief"]["summary"] in post.text
    cited = [e for e in event["evidence"] if e["number"] in event["brief"]["cites"]]
    assert "paper.example" in cited[0]["url"]
    ranks = [(item["source"], item["best_rank"], item["rank_now"]) for item in event["items"]]
    assert ranks == [("weibo", 1, 2), ("other", 1, 1)]
    assert [(c["channel"], c["state"]) for c in event["channels"]] == [("main", "sent")]
    assert [step["outcome"] for step in event["decisions"]] == ["merged", "posted"]

    note, event = assistant.ask("event", id=event["event"], limit=1)
    assert (len(event["items"]), len(event["decisions"])) == (1, 1)
    assert "1 more items" in note
    assert "1 more decisions" in note

    note, event = assistant.ask("event", id=assistant.id_of(BANK))
    assert (note, event["brief"]) == ("It has no brief.", None)
    assert "max_first_pass" in event["channels"][0]["reason"]
    [item] = event["items"]
    assert (item["left_at"], item["rank_now"]) == ("2030-03-04T21:00:00+08:00", None)


@pytest.mark.usefixtures("news")
def test_an_absorbed_id_leads_to_the_survivor(world, connect):
    world.run()
    assistant = connect()
    survivor, absorbed = assistant.id_of(ROCKET), assistant.id_of(BANK)
    with correcting(world.runner().services) as run:
        regrouping.merge(run, survivor, absorbed)
    note, event = assistant.ask("event", id=absorbed)
    assert (event["event"], set(titles(event["items"]))) == (survivor, {ROCKET, BANK})
    assert "merged into this one" in note


@pytest.mark.usefixtures("on_each_store", "news")
def test_the_digest_is_the_latest_released_and_a_draft_is_given_only_by_date(world, connect):
    world.run()
    assistant = connect()
    assert assistant.ask("digest", date="2030-03-05")[1]["edition"] is None
    world.run(TO_MORNING)
    world.settings["digests"][0]["needs_approval"] = True
    world.hot_list("青岚市地铁5号线开通")
    world.run(1)
    world.run(23)

    assistant = connect()
    note, digest = assistant.ask("digest", limit=2)
    assert (digest["released"], digest["drafts"]) == (["2030-03-05"], ["2030-03-06"])
    edition = digest["edition"]
    assert (edition["date"], edition["is_draft"], edition["total"]) == ("2030-03-05", False, 3)
    assert (len(edition["entries"]), "1 more entries" in note) == (2, True)
    for entry in edition["entries"]:
        assert assistant.ask("event", id=entry["event"])[1]["title"] == entry["title"]
    assert "no event" in assistant.refusal("event", id="digest:daily:2030-03-05")

    note, digest = assistant.ask("digest", date="2030-03-06")
    assert (digest["edition"]["is_draft"], "is a draft" in note) == (True, True)
    assert assistant.ask("status")[1]["drafts"] == [{"name": "daily", "date": "2030-03-06"}]


def test_lists_that_could_not_be_read_are_not_taken_for_empty_ones(world, connect):
    world.source("weibo", "weibo", Answer("gone", 404))
    world.run()
    assert connect().ask("hot_now")[0].startswith("Left out, as no recent pass could read them")


@pytest.mark.usefixtures("news")
def test_a_long_trend_keeps_its_latest_days(world, connect):
    world.settings["store"]["retention_days"] = 200
    world.run()
    world.hot_list("青岚市地铁5号线开通")
    world.run(24 * 150)
    note, trend = connect().ask("trend", text="地铁")
    assert (len(trend["days"]), len(trend["sparkline"]), trend["days"][-1]["events"]) == (
        100,
        100,
        1,
    )
    assert "the last 100 days" in note


def test_with_no_digest_configured_it_says_so(connect):
    assert connect().ask("digest")[0] == "No digest is configured."


@pytest.mark.usefixtures("news")
def test_status_tells_of_a_fault_a_late_pass_and_a_pause(world, connect):
    world.source("blog", "feed", Answer("gone", 404))
    world.run()
    assistant = connect()
    note, status = assistant.ask("status", limit=1)
    assert (status["state"], status["last_outcome"]) == ("trouble", "partial-succeeded")
    [source], [fault], [channel] = status["sources"], status["faults"], status["channels"]
    assert (source["source"], source["state"], "1 more sources" in note) == (
        "blog",
        "failing",
        True,
    )
    assert "HTTP 404" in source["fault"]
    assert fault.startswith("source blog: ")
    assert (channel["channel"], channel["posted_today"]) == ("main", 1)

    world.now += 3 * 3600
    status = assistant.ask("status")[1]
    assert (status["state"], status["last_pass"]["age_seconds"]) == ("overdue", 3 * 3600)
    store = assistant.services.store
    store.commit(switching(store, True, world.now))
    status = assistant.ask("status")[1]
    assert (status["state"], status["paused_since"]) == ("paused", status["now"])


@pytest.mark.usefixtures("on_each_store", "news")
def test_it_answers_during_a_pass_and_neither_writes_nor_calls_out(world, connect):
    def dump():
        servers = (world.sites, world.telegram, world.search, world.models)
        return world.stored(), [len(server.calls) for server in servers]

    world.run()
    world.run(TO_MORNING)
    store = world.runner().services.store
    with between_passes(store, 600, 0):
        before = dump()
        assert sum(QUAKE in reply for reply in connect().everything("地震")) == 5
        assert dump() == before


@pytest.mark.usefixtures("on_each_store", "news")
def test_calls_may_overlap(world, connect):
    async def talk(client):
        tools = ("trend", "search_events") * 10
        return await asyncio.gather(*(client.call_tool(t, {"text": "地震"}) for t in tools))

    world.run()
    replies = connect().using(talk)
    assert [reply.structured_content["result"]["total"] for reply in replies] == [1] * 20


@pytest.mark.usefixtures("news")
def test_a_store_that_is_down_is_named_and_may_come_back(world, connect, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.run()
    redis_server.stop()
    assistant = connect()
    assert "Redis" in assistant.refusal("hot_now")
    redis_server.start()
    assert assistant.ask("hot_now")[1]["total"] == 3


def test_a_bug_is_logged_and_not_quoted(connect, monkeypatch, caplog):
    monkeypatch.setattr("service.assistant.tools.status_of", lambda *_: {}["private"])
    refusal = connect().refusal("status")
    assert ("internal error" in refusal, "private" in refusal) == (True, False)
    assert "KeyError" in caplog.text


def test_a_long_result_is_cut_and_says_by_how_much(world, connect):
    world.channel["max_first_pass"] = 1
    links = [f"https://paper.example/{n}/{'a' * 900}" for n in range(40)]
    world.feed(*({"title": f"Note {n}", "link": link} for n, link in enumerate(links)))
    world.run()
    note, hot = connect().ask("hot_now", limit=100)
    assert 25_000 < len(json.dumps(hot, separators=",:")) <= 30_000
    assert f"The last {hot['total'] - len(hot['events'])} rows of `events` did not fit." in note
    assert {event["url"] for event in hot["events"]} <= set(links)


def test_a_long_text_is_cut_and_a_long_link_is_dropped(world, connect):
    text = "".join(f"第{n}个街区的居民已经转移到安置点。" for n in range(100))
    link = f"https://paper.example/{'a' * 1100}"
    world.feed({"title": QUAKE, "link": link, "description": text})
    world.run()
    assistant = connect()
    event = assistant.ask("event", id=assistant.id_of(QUAKE))[1]
    assert max(len(evidence["text"]) for evidence in event["evidence"]) == 1000
    assert event["items"][0]["url"] == ""
