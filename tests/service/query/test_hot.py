"""What is listed now."""

import pytest

from service.common.reasons import Invalid
from service.context.view import open_view
from service.operator.corrections import correcting
from service.operator.regrouping import merge, numbered, split
from service.query.hot import hot_now
from tests.world.news import BRIDGE, METRO, METRO_REWORDED, QUAKE, ROCKET
from tests.world.sites import hot_list


def hot(world, **filters):
    return hot_now(open_view(world.runner().services), **filters)


def by_title(world, field, **filters):
    return {event.title: getattr(event, field) for event in hot(world, **filters).events}


def places(event):
    return [(place.source, place.rank) for place in event.lists]


@pytest.mark.usefixtures("on_each_store")
def test_one_row_for_each_event_with_its_lists_the_hottest_first(world):
    world.hot_list(QUAKE, METRO)
    world.hot_list(ROCKET, BRIDGE, METRO_REWORDED, name="other")
    world.run()
    first, *rest = hot(world).events
    assert places(first) == [("weibo", 2), ("other", 3)]
    assert {place.title for place in first.lists} == {METRO, METRO_REWORDED}
    assert {event.title for event in rest} == {QUAKE, ROCKET, BRIDGE}
    assert first.first_seen == "2030-03-04T20:00:00+08:00"


def test_a_running_pass_does_not_make_the_last_ones_rows_stale(world):
    def listing(call):
        during.append(hot(world))
        return hot_list(QUAKE)

    during = []
    world.hot_list(QUAKE)
    world.run()
    world.sites.serve("/weibo", listing)
    world.run(3)
    [answer] = during
    assert (answer.total, answer.unread, answer.last_pass.age_seconds) == (1, (), 3 * 3600)


def test_a_filter_may_be_the_chinese_that_the_table_shows(world):
    world.hot_list(QUAKE, ROCKET)
    world.run()
    assert by_title(world, "direction", category="安全", direction="新上榜") == {QUAKE: "new"}


def test_two_titles_on_one_list_give_the_better_rank(world):
    world.hot_list(QUAKE, METRO, ROCKET, METRO_REWORDED)
    world.run()
    assert list(map(places, hot(world).events)) == [[("weibo", rank)] for rank in (1, 2, 3)]


def test_what_has_left_is_not_shown_until_it_returns(world):
    shown = []
    for titles in ([METRO, QUAKE], [METRO], [QUAKE, METRO]):
        world.hot_list(*titles)
        world.run(1)
        shown.append(list(by_title(world, "event")))
    assert shown == [[METRO, QUAKE], [METRO], [QUAKE, METRO]]


def test_an_event_shows_whether_it_was_posted_or_not(world):
    world.channel["exclude"] = ["地震", "卫星"]
    world.hot_list(METRO, QUAKE, ROCKET)
    world.run()
    assert by_title(world, "posted") == {METRO: True, QUAKE: False, ROCKET: False}


@pytest.mark.parametrize("passes_an_hour", [1, 6])
def test_direction_compares_with_an_hour_ago(world, passes_an_hour):
    for titles in ([METRO, QUAKE, ROCKET], [QUAKE, METRO, ROCKET]):
        world.hot_list(*titles)
        for _ in range(passes_an_hour - (titles[0] == QUAKE)):
            world.run(1 / passes_an_hour)
    world.hot_list(QUAKE, METRO, ROCKET, BRIDGE)
    world.run(1 / passes_an_hour)
    directions = {QUAKE: "rising", METRO: "falling", ROCKET: "steady", BRIDGE: "new"}
    assert by_title(world, "direction") == directions
    assert [event.lists[0].earlier_rank for event in hot(world).events] == [2, 1, 3, None]
    assert list(by_title(world, "event", direction=" Rising")) == [QUAKE]
    world.run(1)
    assert set(by_title(world, "direction").values()) == {"steady"}


def test_reaching_another_list_is_a_rise_and_leaving_it_a_fall(world):
    world.hot_list(METRO)
    world.feed({"title": QUAKE, "link": "https://news.example/1"}, name="other", ranked=True)
    world.run()
    world.feed({"title": METRO, "link": "https://news.example/2"}, name="other")
    world.run(1)
    assert by_title(world, "direction") == {METRO: "rising"}
    world.feed({"title": QUAKE, "link": "https://news.example/1"}, name="other")
    world.run(1)
    event = next(event for event in hot(world).events if event.title == METRO)
    assert (event.direction, event.left, places(event)) == ("falling", ("other",), [("weibo", 1)])


def test_the_filters_keep_an_events_other_lists(world):
    world.hot_list(METRO, QUAKE)
    world.hot_list(ROCKET, METRO, name="other", label="另一个")
    world.run()
    for name in ("other", " OTHER ", "另一个"):
        events = hot(world, source=name).events
        assert [event.title for event in events] == [ROCKET, METRO]
        assert places(events[1]) == [("weibo", 1), ("other", 2)]
    categories = by_title(world, "category")
    assert len(set(categories.values())) > 1
    for category in filter(None, categories.values()):
        found = by_title(world, "category", category=category.upper())
        assert found == {title: own for title, own in categories.items() if own == category}


def test_a_feed_counts_if_it_is_named_or_there_is_no_list(world):
    world.feed({"title": QUAKE, "link": "https://blog.example/1"})
    world.run()
    assert list(map(places, hot(world).events)) == [[("blog", None)]]
    world.hot_list(METRO)
    world.run(1)
    assert list(by_title(world, "event")) == [METRO]
    assert by_title(world, "direction", source="blog") == {QUAKE: "steady"}


def test_a_list_that_cannot_be_read_is_left_out_and_named(world):
    world.hot_list(METRO)
    world.hot_list(QUAKE, name="other")
    world.run()
    world.sites.serve("/other", "not a list")
    world.run(1)
    assert (hot(world).total, hot(world).unread) == (2, ())
    world.run(2)
    assert (list(by_title(world, "event")), hot(world).unread) == ([METRO], ("other",))


def test_when_passes_stop_the_last_one_is_shown_with_its_age(world):
    world.hot_list(METRO)
    world.run()
    world.now += 30 * 3600
    found = hot(world)
    assert (found.total, found.last_pass.age_seconds) == (1, 30 * 3600)


def test_an_operators_merge_and_split_show_at_once(world):
    world.hot_list(METRO, QUAKE)
    world.run()
    ids = by_title(world, "event")
    with correcting(world.runner().services) as run:
        merged = merge(run, ids[METRO], ids[QUAKE])
    assert [event.event for event in hot(world).events] == [merged.id]
    with correcting(world.runner().services) as run:
        split(run, merged.id, numbered(run, merged.id, [2]))
    assert list(by_title(world, "event")) == [METRO, QUAKE]


def test_a_limit_keeps_the_total(world):
    world.hot_list(METRO, QUAKE, ROCKET)
    world.run()
    found = hot(world, limit=2)
    assert ([event.title for event in found.events], found.total) == ([METRO, QUAKE], 3)


@pytest.mark.parametrize(
    ("filters", "words"),
    [
        ({"source": "wiebo"}, "source.*weibo"),
        ({"category": "sprots"}, "category.*sports"),
        ({"direction": "up"}, "direction.*rising"),
        ({"limit": 0}, "1 to 1000"),
        ({"limit": 1001}, "1 to 1000"),
    ],
)
def test_a_bad_argument_is_named(world, filters, words):
    world.hot_list(METRO)
    with pytest.raises(Invalid, match=words):
        hot(world, **filters)
