"""An item's leaving and returning are recorded, and are no news."""

import pytest

from service.store.events import EVENT_INDEX, EVENTS
from tests.world.sites import hot_list

METRO, QUAKE, ROCKET = "青岚市地铁5号线今日开通", "澄川县发生4.8级地震", "星槎三号卫星发射成功"


def stored(world, title):
    store = world.runner().services.store
    changed_at = dict(store.members(EVENT_INDEX))
    [event] = (e for e in EVENTS.load(store, changed_at).values() if title in e.titles)
    return event.lead, changed_at[event.id]


def listing(world, *titles):
    world.hot_list(*titles)
    world.run(hours_later=1)
    return world.now


@pytest.mark.usefixtures("on_each_store")
def test_leaving_and_returning_are_noted_once_and_do_not_move_the_event(world):
    began = listing(world, METRO, QUAKE)
    left = listing(world, METRO, ROCKET)
    listing(world, ROCKET, METRO)
    assert stored(world, QUAKE)[0].has_left
    returned = listing(world, METRO, QUAKE)

    quake, changed_at = stored(world, QUAKE)
    assert (quake.crossings, quake.ranks) == ((left, returned), ((began, 2),))
    assert changed_at == began
    assert stored(world, METRO)[0].crossings == ()


def test_a_list_that_cannot_be_read_says_nothing_of_its_rows(world):
    listing(world, METRO, QUAKE)
    world.sites.serve("/weibo", hot_list())
    world.run(hours_later=1)
    assert stored(world, QUAKE)[0].crossings == ()


def test_an_entry_leaves_a_ranked_feed(world):
    entries = [{"title": title, "link": f"https://a.example/{title}"} for title in (METRO, QUAKE)]
    world.feed(*entries, ranked=True)
    world.run()
    world.feed(entries[0])
    world.run(hours_later=1)
    assert stored(world, QUAKE)[0].crossings == (world.now,)
    assert stored(world, METRO)[0].crossings == ()


def test_a_quiet_pass_writes_no_event(world, monkeypatch):
    listing(world, METRO, QUAKE)
    listing(world, METRO)
    monkeypatch.setattr(EVENTS, "put", lambda *_: pytest.fail("an event was written"))
    assert world.run(hours_later=0.1).status == "succeeded"
