import pytest

from scrapers.response import MAX_BYTES
from service.store.protocol import StoreError
from tests.world.miniflux import KEY, Miniflux
from tests.world.server import Answer


@pytest.fixture
def miniflux(world):
    with Miniflux() as server:
        world.settings["sources"] = [{"kind": "miniflux", "url": server.url, "api_key": KEY}]
        yield server


def test_paging_leaves_no_gap_while_entries_arrive_and_are_read(world, miniflux):
    def churn():
        miniflux.read.add(2 * len(miniflux.calls))
        miniflux.add(1)

    miniflux.add(130)
    miniflux.after_page = churn
    first = world.run().outputs["new"]
    miniflux.after_page = lambda: None
    assert first + world.run().outputs["new"] == len(miniflux.entries) == 133
    assert world.run().outputs["new"] == 0
    assert {call.method for call in miniflux.calls} == {"GET"}


def test_a_first_visit_takes_the_newest_and_a_later_backlog_waits(world, miniflux):
    world.settings["sources"][0]["max_entries"] = 60
    miniflux.add(200)
    assert [world.run().outputs["new"] for _ in range(2)] == [60, 0]
    assert {d.title for d in world.decisions()} == {f"Note {n}" for n in range(141, 201)}
    miniflux.add(70)
    assert [world.run().outputs["new"] for _ in range(3)] == [60, 10, 0]


def test_entries_are_marked_read_only_once_stored(world, miniflux, monkeypatch):
    def fail(*_):
        raise StoreError("gone")

    world.settings["sources"][0]["mark_read"] = True
    miniflux.add(2)
    with monkeypatch.context() as patch:
        patch.setattr("service.pipeline.execution.merge", fail)
        world.run()
    world.run(dry_run=True)
    assert miniflux.read == set()
    miniflux.refuses_marks = True
    assert "not marked read" in world.run().error
    miniflux.refuses_marks = False
    assert [world.run().status for _ in range(2)] == ["succeeded"] * 2
    assert miniflux.read == {2, 4}
    assert [call.method for call in miniflux.calls].count("PUT") == 2


def test_a_wrong_key_is_a_failure(world, miniflux):
    world.settings["sources"][0]["api_key"] = "wrong"
    assert "HTTP 401" in world.run().error


@pytest.mark.parametrize(
    "titles",
    [
        ["Episode 1: Whales", "Episode 2: Volcanoes"],
        ["Harbour weather report for the morning", "Harbour weather report for the morning tide"],
        ["Service outage", "Service outage"],
    ],
    ids=["unlike", "similar", "equal"],
)
def test_entries_with_one_link_are_told_apart_by_id(world, miniflux, titles):
    for number, title in enumerate(titles, 1):
        miniflux.entries.append({"id": number, "title": title, "url": "https://pod.example/"})
        world.run(hours_later=1)
    assert world.telegram.headlines() == titles


@pytest.mark.parametrize("hangs", [False, True])
def test_the_pages_before_a_fault_are_kept(world, miniflux, monkeypatch, hangs):
    def first_page_only(call):
        if "after_entry_id" not in call.query:
            return Miniflux.answer(miniflux, call)
        return Answer(miniflux.drip()) if hangs else Answer(status=502)

    world.settings["fetch"] = {"timeout_seconds": 2}
    miniflux.add(60)
    with monkeypatch.context() as patch:
        patch.setattr(miniflux, "answer", first_page_only)
        assert world.run().outputs["new"] == 50
        assert world.run().status == "failed"
    assert world.run().outputs["new"] == 10


def test_a_page_too_large_is_split_and_an_entry_too_large_is_left_unread(world, miniflux, caplog):
    world.settings["sources"][0]["mark_read"] = True
    miniflux.add(4)
    for entry, share in zip(miniflux.entries, (0.6, 0.6, 1, 0), strict=True):
        entry["padding"] = "x" * int(share * MAX_BYTES)
    assert [world.run().outputs["new"] for _ in range(2)] == [3, 0]
    assert miniflux.read == {2, 4, 8}
    assert "left unread, after id 4" in caplog.text


@pytest.mark.parametrize("path", ["", "/", "/v1/entries"])
def test_the_query_of_the_address_filters_but_does_not_page(world, miniflux, path):
    url = f"{miniflux.url}{path}?starred=true&direction=desc"
    world.settings["sources"][0] |= {"url": url, "mark_read": True}
    miniflux.add(1)
    assert (world.run().outputs["new"], miniflux.read) == (1, {2})
    query = miniflux.calls[0].query
    assert (query["starred"], query["direction"], query["status"]) == ("true", "asc", "unread")


def test_a_server_whose_every_answer_is_too_large_fails(world):
    world.settings["sources"] = [{"kind": "miniflux", "url": world.sites.url, "api_key": KEY}]
    world.sites.serve("/v1/entries", bytes(MAX_BYTES + 1))
    assert "larger than 10 MB" in world.run().error
