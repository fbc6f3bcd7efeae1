"""No chat, pause or bug holds up more than its own channel, or for longer than it should."""

import subprocess
import sys
import threading
from email.utils import formatdate

import pytest

from channels.webhook import Webhook
from service.pipeline.execution import PassRequest
from service.store.protocol import Put
from tests.world.chats import URLS
from tests.world.programs import launch
from tests.world.server import HANG_UP
from tests.world.telegram import CHANNEL, OPERATOR, refusal

METRO, QUAKE, ROCKET, BANK = "青岚市地铁5号线开通", "澄川县发生地震", "星槎卫星升空", "望舒银行降息"
HANGING_LOOKUPS = """
import socket, threading
from service.cli.main import main
look_up = socket.getaddrinfo
def hang(host, *rest, **options):
    return look_up(host, *rest, **options) if host == "127.0.0.1" else threading.Event().wait()
socket.getaddrinfo = hang
main()
"""


@pytest.fixture(autouse=True)
def _plain_posts(world):
    world.settings |= {"search": [], "models": []}


def add(world, name, **destination):
    """Before the others."""
    channel = {"name": name, "min_score": 0, "categories": "all", "prefer": "popular"}
    world.settings["channels"].insert(0, channel | destination)


def test_hanging_chats_do_not_delay_a_well_one_and_are_named(world):
    is_posted, waits = threading.Event(), []

    def answer(call):
        if call.form.get("chat_id", CHANNEL) in (CHANNEL, OPERATOR):
            is_posted.set()
            return world.telegram.handle(call)
        waits.append(is_posted.wait(10))
        return HANG_UP

    for number in range(12):
        add(world, f"dead{number}", kind="telegram", chat=f"@dead{number}")
    world.telegram.intercept = answer
    world.hot_list(METRO)
    problems = " ".join(world.run().outputs["problems"])
    assert (waits, world.telegram.headlines()) == ([True] * 12, [METRO])
    assert all(f"channel dead{number}: no clear answer" in problems for number in range(12))


@pytest.mark.parametrize("hangs", [True, False])
def test_a_stop_waits_only_for_a_prompt_answer_and_doubles_nothing(world, monkeypatch, hangs):
    def stop(call):
        answer = world.telegram.handle(call)
        runner.stop.set()
        world.telegram.closing.wait(None if hangs else 0.2)
        return answer

    if hangs:
        monkeypatch.setattr("service.stages.deliver.calling._GRACE_SECONDS", 0.1)
    world.settings["telegram"]["timeout_seconds"] = 3600
    world.telegram.faults = [None, stop]
    world.hot_list(METRO, QUAKE, ROCKET)
    runner = world.runner()
    report = runner.start(PassRequest()).result()
    assert (QUAKE in report.error, report.outputs["posted"]) == (hangs, 2 - hangs)
    world.run()
    assert world.telegram.headlines() == [METRO, QUAKE, ROCKET]
    assert world.outcomes(QUAKE) == ["posted"]


def test_run_exits_while_lookups_hang_and_no_post_is_in_doubt(world):
    world.settings["telegram"] |= {"api_url": "http://hanging.example", "timeout_seconds": 0.5}
    del world.settings["alerts"]
    mail = {"host": "hanging.example", "sender": "a@b.example", "to": ["c@d.example"]}
    add(world, "email", kind="email", timeout_seconds=0.5, **mail)
    add(world, "webhook", kind="webhook", timeout_seconds=0.5, url="http://hanging.example")
    add(world, "apprise", kind="apprise", timeout_seconds=2, url=URLS["wecom"])
    world.hot_list(METRO)
    command = [sys.executable, "-c", HANGING_LOOKUPS, "--config", world.config_file, "run"]
    process = launch(command, stderr=subprocess.PIPE, text=True)
    try:
        said = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    for name in ("main", "email", "webhook", "apprise"):
        assert any(f"channel {name}:" in s and "cannot be reached" in s for s in said.splitlines())


@pytest.mark.parametrize("step", ["render", "send"])
def test_a_bug_in_one_channel_costs_only_that_channel_and_loses_nothing(world, monkeypatch, step):
    add(world, "hook", kind="webhook", url=world.sites.serve("/hook", ""))
    world.hot_list(METRO, QUAKE)
    with monkeypatch.context() as patch:
        patch.setattr(Webhook, step, lambda *_: 1 / 0)
        reports = [world.run() for _ in range(4)]
    assert (reports[0].status, world.telegram.headlines()) == ("partial-succeeded", [METRO, QUAKE])
    assert "channel hook: internal error: ZeroDivisionError" in reports[0].error
    assert world.run().outputs["posted"] == 2


def test_a_message_that_cannot_be_rendered_fails_alone(world, monkeypatch):
    render = Webhook.render
    monkeypatch.setattr(Webhook, "render", lambda w, m: 1 / (m.headline != METRO) and render(w, m))
    world.settings["channels"].clear()
    add(world, "hook", kind="webhook", url=world.sites.serve("/hook", ""))
    world.hot_list(METRO, QUAKE)
    assert [world.run().outputs["posted"] for _ in range(3)] == [1, 0, 0]
    assert world.outcomes(METRO) == ["held", "held", "failed"]


def test_a_bug_after_the_message_has_left_is_a_doubt(world, monkeypatch):
    monkeypatch.setattr("channels.telegram.Receipt", lambda *_, **__: 1 / 0)
    del world.settings["alerts"]
    world.hot_list(METRO)
    world.run()
    world.run()
    assert (world.telegram.headlines(), world.outcomes(METRO)) == ([METRO], ["unknown"])


def test_a_bug_elsewhere_in_a_channels_delivery_is_its_own_too(world, monkeypatch):
    monkeypatch.setattr(Webhook, "send", lambda *_: None)
    add(world, "hook", kind="webhook", url=world.sites.serve("/hook", ""))
    world.hot_list(METRO)
    report = world.run()
    assert (report.status, world.telegram.headlines()) == ("partial-succeeded", [METRO])
    assert "channel hook: internal error" in report.error


def test_a_flood_wait_lasts_a_day_at_most(world):
    world.channel["max_age_hours"] = 48
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=30 * 86_400)]
    world.hot_list(METRO)
    assert [world.run(hours).outputs["posted"] for hours in (0, 23, 1.1)] == [0, 0, 1]


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("pause", ["seconds_between_posts", "settle_seconds"])
def test_a_short_pause_is_no_longer_for_a_clock_that_went_back(world, pause):
    world.settings["telegram"][pause] = 0.1
    world.telegram.faults = [HANG_UP] * (pause == "settle_seconds")
    world.hot_list(METRO)
    world.run(hours_later=1)
    world.hot_list(QUAKE)
    assert world.run(hours_later=-1).outputs["posted"] == 1


def test_a_flood_wait_is_no_longer_for_a_clock_that_went_back(world, redis_server):
    world.settings["store"]["url"] = redis_server.url  # SQLite would end the wait by itself
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=600)]
    world.hot_list(METRO)
    assert [world.run(hours).outputs["posted"] for hours in (5, -5, 0.1, 0.1)] == [0, 0, 0, 1]


def test_a_doubt_is_no_longer_for_a_clock_that_went_back(world):
    world.hot_list(METRO)
    world.run()
    world.telegram.intercept = HANG_UP
    world.hot_list(QUAKE)
    for hours in (100, -100, 13):
        world.run(hours)
    assert world.outcomes(QUAKE)[-1] == "unknown"


def test_an_earlier_releases_pause_still_binds_for_a_day_at_most(world):
    month = 30 * 86_400
    pause = Put(f"pause:telegram:{CHANNEL}", str(world.now + month), month)
    world.runner().services.store.commit([pause])
    world.channel["max_age_hours"] = 48
    world.hot_list(METRO)
    assert [world.run(hours).outputs["posted"] for hours in (0, 24.1)] == [0, 1]


def entry(world, title, hours_old):
    return {"title": title, "pubDate": formatdate(world.now - hours_old * 3600)}


def test_the_newest_entries_of_a_feed_are_picked_and_sent_oldest_first(world):
    world.channel["max_per_pass"] = 3
    world.feed()
    world.run()
    world.feed(*map(entry, [world] * 4, (METRO, QUAKE, ROCKET, BANK), (1, 3, 2, 4)))
    world.run()
    assert world.telegram.headlines() == [QUAKE, ROCKET, METRO]


def test_an_entry_that_has_waited_does_not_overtake_an_older_one(world):
    world.channel["max_per_pass"] = 1
    world.feed(entry(world, METRO, 1), entry(world, QUAKE, 2))
    world.run()
    world.channel["max_per_pass"] = 5
    world.feed(entry(world, ROCKET, 3))
    world.run()
    assert world.telegram.headlines() == [METRO, ROCKET, QUAKE]
