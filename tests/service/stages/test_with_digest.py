"""A pass that releases a digest delivers twice, and is still one pass."""

import pytest

from tests.world.telegram import CHANNEL, refusal

QUAKE, METRO = "澄川县发生4.8级地震", "青岚市地铁5号线开通"
TO_MORNING = 12.6


@pytest.fixture(autouse=True)
def _on_the_eve_of_a_digest(world):
    world.settings["digests"] = [{"name": "daily", "at": "08:30"}]
    world.hot_list(QUAKE)
    world.run()
    world.hot_list(METRO)


def test_a_pass_that_posts_only_at_its_second_delivery_has_not_failed(world):
    world.telegram.faults = [refusal(429, "Too Many Requests")]
    report = world.run(TO_MORNING)
    assert (report.status, report.outputs["posted"]) == ("partial-succeeded", 2)


def test_a_pass_that_posts_at_neither_has_failed(world):
    world.telegram.kicked_from.add(CHANNEL)
    report = world.run(TO_MORNING)
    assert (report.status, report.error.count("kicked")) == ("failed", 1)


def test_a_refused_message_is_tried_once_a_pass(world):
    def picky(call):
        if call.form["chat_id"] == CHANNEL and call.form["text"].startswith(f"<b>{METRO}"):
            return refusal(400, "Bad Request: message is too long")
        return world.telegram.handle(call)

    world.telegram.intercept = picky
    assert world.run(TO_MORNING).outputs["posted"] == 1
    assert world.outcomes(METRO) == ["held"]
