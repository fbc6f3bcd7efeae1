import pytest
from redis.connection import AbstractConnection

from service.store.sqlite import SqliteStore


@pytest.fixture
def trips(monkeypatch):
    """An entry for each write to Redis's socket, and each use of SQLite's connection."""
    made = []

    def counted(method):
        return lambda *arguments, **options: made.append(1) or method(*arguments, **options)

    for owner, name in ((AbstractConnection, "send_packed_command"), (SqliteStore, "_database")):
        monkeypatch.setattr(owner, name, counted(getattr(owner, name)))
    return made


@pytest.mark.usefixtures("on_each_store")
def test_store_round_trips_do_not_grow_with_items_or_sources(world, trips):
    def trips_of_a_pass():
        trips.clear()
        assert world.run().status == "succeeded"
        return len(trips)

    def first_quiet_and_changed(feeds, items):
        world.settings["store"]["prefix"] = f"{items}:"
        for count in (items, items, 2 * items):
            world.hot_list(*(f"第{n}个话题" for n in range(count)), top=1000)
            for feed in range(feeds):
                entries = ({"title": f"Note {n}", "guid": f"{n}"} for n in range(count))
                world.feed(*entries, name=f"blog{feed}")
            yield trips_of_a_pass()

    # Each post has trips of its own, and the lease is renewed by the clock.
    world.channel |= {"max_per_pass": 1, "max_first_pass": 1}
    world.settings |= {"lease_seconds": 3600, "search": [], "models": []}
    few = list(first_quiet_and_changed(feeds=1, items=3))
    many = list(first_quiet_and_changed(feeds=5, items=60))
    # A read with no keys is skipped, so a small pass may save a trip or two.
    assert all(more <= less + 2 for more, less in zip(many, few, strict=True))
    assert min(few) > 0
