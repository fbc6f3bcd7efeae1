"""Who polls, and what happens when it cannot."""

import threading
import time
from contextlib import contextmanager

import pytest

from channels.channel import NotSent
from service.chat import polling
from service.chat.polling import Listener
from service.doctor.examination import examine
from service.store.lease import POLLING_KEY
from tests.world.programs import eventually
from tests.world.server import Answer
from tests.world.telegram import TOKEN


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(polling, "_NAP_SECONDS", 0.02)
    monkeypatch.setattr("channels.telegram_updates._PEEK_SECONDS", 0)


@contextmanager
def listening(runner):
    with Listener(lambda: runner.services, runner.stop, lambda: None).listening():
        try:
            yield
        finally:
            runner.stop.set()


def doctors_finding(world):
    return next(vars(r) for r in examine(world.runner().services, False) if r.subject == "commands")


def test_one_replica_polls_and_the_other_takes_over(world, operator, on_each_store):
    first, second, telegram = world.runner(), world.runner(), world.telegram
    with listening(first):
        eventually(lambda: telegram.open_polls)
        with listening(second):
            telegram.type("/pause")
            eventually(lambda: operator.messages)
            operator.runs_from_cron()
            assert telegram.conflicts == 0
            first.stop.set()
            eventually(lambda: telegram.conflicts)  # the poll that the first has left behind
            telegram.type("/resume")
            eventually(lambda: len(operator.messages) == 2)
    assert not operator.is_paused
    assert all("callback_query" in poll["allowed_updates"] for poll in telegram.polls)


def test_it_follows_the_setting_without_a_restart(world, operator):
    on = world.runner().services
    world.settings["alerts"]["commands"] = False
    runner = world.runner()
    off = runner.services
    with listening(runner):
        runner.services = on
        eventually(lambda: world.telegram.open_polls)
        runner.services = off
        eventually(lambda: off.store.values([POLLING_KEY]) == [None])
        world.telegram.type("/pause")
        eventually(lambda: not world.telegram.open_polls)
        assert not operator.is_paused
        runner.services = on
        eventually(lambda: operator.is_paused)


def test_a_webhook_is_reported_once_and_left_alone(world, operator):
    world.telegram.has_webhook = True
    with listening(world.runner()):
        eventually(lambda: len(world.telegram.polls) >= 3)
    report = operator.runs_from_cron()
    assert report.status == "succeeded"
    assert "webhook" in report.outputs["warnings"][-1]
    [alert] = operator.messages
    assert "cannot receive commands" in alert.headline
    assert "a bot of its own" in alert.text
    finding = doctors_finding(world)
    assert finding["status"] == "failure"
    assert "webhook" in finding["fix"]
    assert "deleteWebhook" not in world.telegram.methods
    world.telegram.has_webhook = False
    assert doctors_finding(world)["status"] == "ok"


def test_another_poller_is_reported_once_though_the_two_win_by_turns(world, operator):
    telegram = world.telegram
    with listening(world.runner()):
        for answers in (2, 3):
            eventually(lambda: telegram.open_polls)
            telegram.poll({})
            eventually(lambda: operator.messages and telegram.open_polls)
            telegram.type("/help")
            eventually(lambda: len(operator.messages) >= answers)  # noqa: B023
    assert ["another program polls" in m.text for m in operator.messages] == [True, False, False]


def test_doctor_asks_the_poller_and_does_not_end_its_poll(world, operator):
    telegram = world.telegram
    with listening(world.runner()):
        eventually(lambda: telegram.open_polls)
        assert doctors_finding(world)["status"] == "ok"
        assert telegram.conflicts == 0
        telegram.poll({})
        eventually(lambda: operator.messages and telegram.open_polls)
        assert doctors_finding(world)["status"] == "failure"


def test_failures_back_off_and_a_flood_wait_is_kept():
    listener = Listener(lambda: None, threading.Event(), lambda: None)
    rests = [listener._rest_after(NotSent("down")) for _ in range(2000)]
    assert rests == sorted(rests)
    assert rests[0] < rests[4] < rests[-1] == 60
    assert listener._rest_after(NotSent("wait", 300)) == 300


def test_serve_answers_hides_the_token_and_stops_in_the_middle_of_a_poll(world, operator):
    telegram = world.telegram
    telegram.clock = time.time
    telegram.faults = [Answer(f"no route to /bot{TOKEN}/getUpdates", 502)]
    service = world.serve()
    telegram.type("/pause")
    eventually(lambda: operator.messages and telegram.open_polls)
    assert service.trigger()["outputs"]["posted"] == 0
    assert service.stop() == 0
    assert telegram.open_polls == 1
    assert "commands cannot be received" in service.log
    assert TOKEN[5:] not in service.log
    world.now = time.time()
    assert world.runner().services.store.values([POLLING_KEY]) == [None]
    assert operator.is_paused
