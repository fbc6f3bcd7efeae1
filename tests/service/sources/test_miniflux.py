import pytest

from service.store._protocol import StoreError
from tests.world.miniflux import KEY, Miniflux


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
        patch.setattr("service.pipeline._execution.merge", fail)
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
