"""No lease, rest or timer outlasts its own length."""

import pytest

from service.pipeline.execution import Busy
from service.stages.alert.scheduler_monitor import SchedulerMonitor
from service.store.lease import LEASE_KEY
from service.store.protocol import Claim, Put
from tests.world.models import MODEL, Models
from tests.world.server import HANG_UP, Answer
from tests.world.telegram import OPERATOR

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"
YEAR = 365 * 24


def alerts(world):
    return [post.text for post in world.telegram.posts_in(OPERATOR)]


def test_a_killed_pass_from_the_future_holds_no_lease(world):
    world.hot_list(METRO)
    world.runner().services.store.commit([Claim(LEASE_KEY, "killed", 30)])
    assert world.run(hours_later=-1).outputs["posted"] == 1


def test_a_living_pass_keeps_its_lease_and_memory_but_no_cache(world):
    store, lease = world.runner().services.store, Claim(LEASE_KEY, "alive", 30)
    store.commit([lease, Put("cache", "1", 6 * 3600), Put("memory", "1", 7 * 86_400)])
    world.now -= 3600 * YEAR
    store.commit([], lease)
    world.now += 29
    assert store.values([LEASE_KEY, "cache", "memory"]) == ["alive", None, "1"]
    world.now += 2
    assert store.values([LEASE_KEY]) == [None]


@pytest.mark.usefixtures("on_each_store")
def test_a_lease_with_more_than_its_length_left_is_cut_short(world):
    store = world.runner().services.store
    store.commit([Claim(LEASE_KEY, "killed", 3630)])
    with pytest.raises(Busy):
        world.run()
    [lease] = store.entries()
    assert lease.seconds <= 30


def test_a_model_and_an_engine_do_not_rest_until_the_future(world, redis_server):
    world.settings["store"]["url"] = redis_server.url  # whose keys go by its own clock
    with Models() as first:
        model = {"kind": "ollama", "url": first.url, "name": MODEL, "tier": "heavy"}
        world.settings["models"].insert(0, model)
        first.fault = Answer(status=401)
        world.hot_list(METRO)
        world.run()
        world.search.fault = Answer(status=500)
        for title in ("星槎卫星升空", "望舒银行降息", "南浦港口复航", "北麓机场扩建"):
            world.hot_list(title)
            report = world.run()
        assert "resting until" in report.error
        first.fault = world.search.fault = None
        world.hot_list(QUAKE)
        first.calls.clear()
        assert "resting" not in str(world.run(hours_later=-1).error)
        assert first.calls


def test_alerts_keep_their_pace(world):
    world.settings["language"] = "en"
    world.source("weibo", "weibo", Answer(status=404))
    for hours in (YEAR, 0, 0, -YEAR):
        world.run(hours)
    world.run(hours_later=25)
    assert "still has a fault" in alerts(world)[-1]


def test_a_notice_does_not_rest_until_the_future(world):
    world.settings["alerts"]["after_failures"] = 1
    world.telegram.faults = [HANG_UP] * 2
    world.source("weibo", "weibo", Answer(status=404))
    world.run(), world.run(), world.run()
    assert alerts(world) == []
    world.run(hours_later=-YEAR)
    assert len(alerts(world)) == 1


def test_a_post_or_pass_from_the_future_hides_no_silence(world):
    world.feed({"title": "Note"})
    monitor = SchedulerMonitor(world.runner().services)
    monitor.look()
    world.run()
    world.run(hours_later=-YEAR)
    for _ in range(13):
        monitor.look()
        world.now += 301
    monitor.look()
    assert len(alerts(world)) == 1
    world.run(hours_later=25)
    assert "posts in main" in alerts(world)[-1]
