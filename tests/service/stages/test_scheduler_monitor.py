import threading

import pytest

from service.stages.alert.scheduler_monitor import SchedulerMonitor
from tests.world.programs import eventually
from tests.world.telegram import OPERATOR, refusal


@pytest.fixture(autouse=True)
def _in_english(world):
    world.settings["language"] = "en"
    world.hot_list("青岚市地铁5号线开通")


def started(world):
    monitor = SchedulerMonitor(world.runner().services)
    monitor.look()
    return monitor


def alerts(world):
    return [post.text for post in world.telegram.posts_in(OPERATOR)]


def alerts_after(world, minutes, *lookouts):
    for _ in range(minutes):
        world.now += 60.001
        for monitor in lookouts:
            monitor.look()
    return len(alerts(world))


@pytest.mark.usefixtures("on_each_store")
def test_replicas_alert_once_and_once_on_recovery(world):
    replicas = started(world), started(world)
    world.run()
    calls = len(world.sites.calls)
    assert [alerts_after(world, minutes, *replicas) for minutes in (59, 1, 1500)] == [0, 1, 1]
    assert len(world.sites.calls) == calls
    world.run()
    assert [alerts_after(world, minutes, *replicas) for minutes in (1, 30)] == [2, 2]
    fault, recovery, *_ = alerts(world)
    assert all(words in fault for words in ("for 60 min", "Qinglong", "no_trigger_minutes"))
    assert "recovered" in recovery


def test_a_service_that_was_never_called_alerts_once_across_restarts(world):
    world.settings["language"] = "zh"
    monitor = started(world)
    assert alerts_after(world, 59, monitor) == 0
    assert list(world.runner().services.store.entries()) == []
    assert alerts_after(world, 1, monitor) == 1
    assert "青龙" in alerts(world)[0]
    assert alerts_after(world, 90, started(world)) == 1


@pytest.mark.parametrize("restarts", [True, False], ids=["stopped", "asleep"])
def test_after_its_own_absence_it_gives_the_scheduler_time(world, restarts):
    monitor = started(world)
    world.run()
    world.now += 5 * 3600
    monitor = started(world) if restarts else monitor
    assert [alerts_after(world, minutes, monitor) for minutes in (59, 2)] == [0, 1]


def test_a_dry_run_is_no_pass(world):
    monitor = started(world)
    alerts_after(world, 50, monitor)
    world.run(dry_run=True)
    assert alerts_after(world, 10, monitor) == 1
    world.run(dry_run=True)
    assert alerts_after(world, 1, monitor) == 1


def test_only_the_route_that_failed_is_tried_again(world):
    world.settings["alerts"] |= {"no_trigger_minutes": 1, "url": world.sites.serve("/hook", "ok")}
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=5)]
    monitor = started(world)
    assert [alerts_after(world, 1, monitor) for _ in range(3)] == [0, 1, 1]
    assert [call.path for call in world.sites.calls] == ["/hook"]


def test_an_outage_of_the_store_is_not_blamed_on_the_scheduler(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.settings["alerts"]["no_trigger_minutes"] = 2
    monitor = started(world)
    redis_server.stop()
    assert alerts_after(world, 3, monitor) == 0
    redis_server.start()
    assert [alerts_after(world, minutes, monitor) for minutes in (2, 1)] == [0, 1]


def test_an_alert_on_its_way_holds_back_a_replica_but_no_pass(world):
    def meanwhile(call):
        replica.look()
        statuses.append(world.run().status)
        return world.telegram.handle(call)

    statuses, monitor, replica = [], started(world), started(world)
    alerts_after(world, 59, monitor, replica)
    world.telegram.faults = [meanwhile]
    assert alerts_after(world, 1, monitor) == 1
    assert statuses == ["succeeded"]
    assert alerts_after(world, 1, replica, monitor) == 2


def test_serve_watches_and_sigterm_does_not_wait_for_an_alert(world):
    world.settings["alerts"]["no_trigger_minutes"] = 0.01
    world.settings["telegram"]["timeout_seconds"] = 100  # longer than `stop` waits
    service = world.serve()
    assert "No pass has started" in eventually(lambda: alerts(world))[0]
    asked = threading.Event()
    world.telegram.faults = [lambda call: asked.set() or (world.telegram.closing.wait() and "")]
    world.hot_list()
    service.trigger()
    assert asked.wait(30)
    assert service.stop() == 0
