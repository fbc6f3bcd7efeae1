"""What is remembered through quiet times, long breaks and a clock that jumps."""

import pytest

from service.store.protocol import Delete
from service.store.sources import SEEN_SECONDS

PORT, RICE, BOOKS = "青岚港新码头启用", "松川大米迎来丰收", "澄川县图书馆延长开放"


@pytest.fixture(autouse=True)
def _plain(world):
    world.settings |= {"search": [], "models": []}


@pytest.mark.parametrize(("hours_later", "seconds_lost"), [(0.5, 1800), (1, 0)])
def test_a_lists_rows_are_renewed_hourly(world, hours_later, seconds_lost):
    world.hot_list(PORT)
    world.run()
    world.run(hours_later)
    entries = world.runner().services.store.entries()
    kept = [entry for entry in entries if entry.key.startswith(("seen:", "item:"))]
    assert len(kept) == 4
    assert all(abs(entry.seconds - (SEEN_SECONDS - seconds_lost)) <= 2 for entry in kept)


def test_a_quiet_feeds_writes_do_not_grow_with_its_entries(world, redis_server):
    def commands_after_a_day(entries):
        world.settings["store"] = {"url": redis_server.url, "prefix": f"{entries}:"}
        world.feed(*({"title": f"Note {n}", "guid": f"{n}"} for n in range(entries)))
        world.run()
        redis_server.client.config_resetstat()
        world.run(hours_later=24)
        return redis_server.client.info("stats")["total_commands_processed"]

    assert commands_after_a_day(100) <= commands_after_a_day(3) + 5


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("jumps", [[8], [30], [30, -30], [-30, 30], [300]])
def test_a_break_or_a_jump_repeats_nothing_and_the_next_news_is_posted(world, jumps):
    world.channel["max_first_pass"] = 2
    world.hot_list(PORT)
    world.feed({"title": RICE})
    world.run()
    world.channel["max_first_pass"] = 0
    for days in jumps:
        world.feed({"title": RICE, "description": f"阅读 {days}"})
        assert world.run(hours_later=24 * days).outputs["new"] == 0
    world.hot_list(PORT, BOOKS)
    world.run()
    assert world.telegram.headlines() == [PORT, RICE, BOOKS]


def test_after_a_break_a_row_that_is_still_listed_keeps_its_event(world):
    world.hot_list(PORT)
    world.hot_list(RICE, name="other")
    world.run()
    world.hot_list(PORT, RICE)
    world.hot_list(RICE, f"{PORT}了", name="other")
    world.run(hours_later=8 * 24)
    assert world.telegram.headlines() == [PORT, RICE]
    assert world.outcomes(f"{PORT}了") == ["merged"]


@pytest.mark.parametrize(("days", "last_listed"), [(8, RICE), (31, PORT)])
def test_after_a_break_a_post_is_known_by_its_event_or_by_another_list(world, days, last_listed):
    world.hot_list(BOOKS, name="other")
    for titles in ([PORT, RICE], [last_listed]):
        world.hot_list(*titles)
        world.run()
    world.hot_list(last_listed, BOOKS)
    world.hot_list(PORT, BOOKS, name="other")
    assert world.run(hours_later=24 * days).outputs["posted"] == 0


def test_a_feed_whose_entries_were_evicted_still_knows_the_last_weeks(world):
    entries = [{"title": f"Note {n}"} for n in range(20)]
    world.feed(*entries[1:])
    world.run()
    store = world.runner().services.store
    store.commit([Delete(e.key) for e in store.entries() if e.key.startswith("entries:")])
    world.feed(*entries)
    assert [world.run().outputs["posted"] for _ in range(2)] == [1, 0]
    assert world.telegram.headlines()[-1] == "Note 0"


def test_a_pass_with_the_clock_ahead_costs_no_later_day_its_budget_or_digest(world):
    world.channel["max_per_day"] = 1
    world.settings["digests"] = [{"name": "daily", "at": "21:00"}]
    world.hot_list(PORT)
    assert world.run(hours_later=30 * 24).outputs["posted"] == 1
    world.hot_list(RICE)
    assert world.run(hours_later=-30 * 24).outputs["posted"] == 1
    world.run(hours_later=2)
    assert RICE in world.telegram.posts[2].text
