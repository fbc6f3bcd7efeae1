import itertools
import json
import time

import pytest

from service.store.lease import Lease
from tests.world.server import HANG_UP
from tests.world.telegram import CHANNEL, FORUM, OPERATOR, refusal

FIRST, METRO, QUAKE, ROCKET = (
    "望舒银行降息",
    "青岚 <b> & 地铁开通",
    "澄川县发生地震",
    "星槎卫星升空",
)


@pytest.fixture(autouse=True)
def _after_a_first_post(world, request):
    if "on_each_store" in request.fixturenames:
        request.getfixturevalue("on_each_store")
    world.hot_list(FIRST)
    world.run()


def unclear(world, arrives, before=lambda: None):
    """A fault for one send."""

    def fault(call):
        before()
        if arrives:
            world.telegram.handle(call)
        return HANG_UP

    return fault


def ours(world):
    return [post.headline for post in world.telegram.posts_in(CHANNEL) if post.form]


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("arrives", [True, False])
def test_a_doubted_post_is_found_or_sent_and_leaves_no_copy(world, arrives):
    world.telegram.faults = [unclear(world, arrives)]
    world.hot_list(METRO)
    assert [world.run().outputs["posted"] for _ in range(2)] == [1, 0]
    assert (ours(world), world.outcomes(METRO)[-1]) == ([FIRST, METRO], "posted")
    assert world.telegram.posts_in(OPERATOR) == []
    forwards = [call.form for call in world.telegram.calls if "forward" in call.path]
    assert {form["disable_notification"] for form in forwards} == {"true"}
    assert not any("edit" in call.path for call in world.telegram.calls)


def test_a_post_that_was_found_has_its_id_for_later_edits(world):
    world.telegram.faults = [unclear(world, True)]
    world.hot_list(METRO)
    world.run()
    world.hot_list(METRO, name="other")
    world.run()
    assert [post.edits for post in world.telegram.posts] == [0, 1]


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize(("deleted", "later"), [(10, []), (60, [QUAKE])])
def test_other_admins_posts_pins_and_deletions_are_scanned_past(world, arrives, deleted, later):
    def meddle():
        world.telegram.post_as_admin(METRO)
        world.telegram.post_as_admin("")
        world.telegram.last_ids[CHANNEL] += deleted

    world.telegram.faults = [unclear(world, arrives, meddle)]
    world.hot_list(METRO, *later)
    world.run()
    assert sorted(ours(world)) == sorted([FIRST, METRO, *later])
    assert world.outcomes(METRO)[-1] == "posted"


def test_a_pin_beside_a_deleted_post_is_not_taken_for_protected_content(world):
    world.hot_list(QUAKE)
    world.run()
    world.telegram.posts.pop()
    world.telegram.post_as_admin("")
    world.telegram.faults = [unclear(world, False)]
    world.hot_list(METRO)
    world.run()
    assert (ours(world), world.outcomes(METRO)[-1]) == ([FIRST, METRO], "posted")


def test_a_search_stops_once_the_lease_is_lost(world, monkeypatch):
    def forwards():
        return [call for call in world.telegram.calls if "forward" in call.path and call.body]

    monkeypatch.setattr(Lease, "is_held", lambda lease: not forwards())
    world.telegram.faults = [unclear(world, False)]
    world.hot_list(METRO)
    world.run()
    assert len(forwards()) == 1


@pytest.mark.parametrize("arrivals", [(True, True), (True, False), (False, True)])
def test_two_doubts_in_a_row_are_each_settled(world, arrivals):
    world.telegram.faults = [unclear(world, arrives) for arrives in arrivals]
    world.hot_list(METRO, QUAKE, ROCKET)
    world.run()
    assert sorted(ours(world)) == sorted([FIRST, METRO, QUAKE, ROCKET])


def test_a_search_that_fails_is_made_again_later(world):
    world.telegram.faults = [unclear(world, True), refusal(502, "Bad Gateway")]
    world.hot_list(METRO)
    assert "still in doubt" in " ".join(world.run().outputs["problems"])
    world.run()
    assert (ours(world), world.outcomes(METRO)) == ([FIRST, METRO], ["posted"])


def test_a_search_ends_at_the_first_later_post_however_many_follow(world):
    meddled = unclear(world, False, lambda: world.telegram.post_as_admin("A note"))
    world.telegram.faults = [meddled, None, refusal(502, "Bad Gateway")]
    world.hot_list(METRO, QUAKE)
    world.run()
    _crowd(world)
    world.hot_list(ROCKET)
    world.run()
    assert ours(world) == [FIRST, QUAKE, ROCKET, METRO]


def test_the_search_waits_for_settle_seconds(world):
    times = []
    world.settings["telegram"]["settle_seconds"] = 1
    world.telegram.faults = [
        unclear(world, True),
        lambda call: times.append(time.monotonic()) or world.telegram.handle(call),
    ]
    world.hot_list(METRO)
    world.run()
    assert times[0] - world.telegram.posts[1].at >= 1


def test_a_doubted_part_is_settled_before_the_next_part(world):
    world.models.write = lambda data: json.dumps(
        {"summary": "据报道，涉及街区。" * 1000, "sources": [1]}
    )
    world.telegram.faults = [None, unclear(world, True)]
    world.hot_list(QUAKE)
    world.run()
    assert ours(world)[1:] == ["(1/3)", "(2/3)", "(3/3)"]


def _protect(world):
    world.telegram.is_protected = True


def _crowd(world):
    for number in range(100):
        world.telegram.post_as_admin(f"Note {number}")


@pytest.mark.parametrize("resend", [False, True])
@pytest.mark.parametrize(
    ("hinder", "why"),
    [
        (_protect, "protected"),
        (_crowd, "more than 100"),
        (lambda world: world.channel.update(chat=FORUM), "not a channel"),
        (lambda world: world.settings["alerts"].pop("chat"), "`alerts.chat`"),
    ],
)
def test_where_it_cannot_tell_the_setting_decides_and_the_operator_hears(
    world, hinder, why, resend
):
    world.settings["telegram"]["resend_unknown"] = resend
    world.settings["alerts"]["url"] = world.sites.serve("/hook", "ok")
    hinder(world)
    world.telegram.faults = [unclear(world, True)]
    world.hot_list(QUAKE)
    world.run()
    world.run()
    assert world.telegram.headlines(world.channel["chat"]).count(QUAKE) == 1 + resend
    assert world.outcomes(QUAKE)[-1] == ("posted" if resend else "unknown")
    [notice] = [call.json["body"] for call in world.sites.calls if call.path == "/hook"]
    assert QUAKE in notice
    assert why in notice


def test_a_post_that_always_breaks_the_connection_blocks_no_other(world):
    def picky(call):
        return HANG_UP if "地铁" in call.form.get("text", "") else world.telegram.handle(call)

    world.telegram.faults = [picky] * 500
    world.hot_list(METRO, QUAKE)
    world.run()
    world.run(hours_later=13)
    assert (ours(world), world.outcomes(METRO)[-1]) == ([FIRST, QUAKE], "expired")


def _limit_forwards(world, every, seconds):
    handle, count = world.telegram.handle, itertools.count(1)

    def limited(call):
        if "forward" in call.path and next(count) % every == 0:
            return refusal(429, "Too Many Requests", retry_after=seconds)
        return handle(call)

    world.telegram.handle = limited


def test_a_search_goes_on_after_a_short_flood_wait(world):
    _limit_forwards(world, every=12, seconds=1)
    world.telegram.faults = [unclear(world, False)]
    world.hot_list(METRO)
    world.run()
    assert ours(world) == [FIRST, METRO]


def test_a_search_that_never_finds_time_ends_with_an_outcome(world):
    _limit_forwards(world, every=1, seconds=900)
    world.telegram.faults = [unclear(world, False)]
    world.hot_list(METRO)
    world.run()
    world.run(hours_later=13)
    assert world.outcomes(METRO)[-1] == "unknown"


def test_a_post_stays_in_doubt_while_the_bot_is_out_of_the_channel(world):
    def kick(call):
        world.telegram.kicked_from.add(CHANNEL)
        return HANG_UP

    world.telegram.faults = [kick]
    world.hot_list(METRO)
    world.run()
    world.telegram.kicked_from.clear()
    world.run()
    assert ours(world) == [FIRST, METRO]


def test_a_post_is_not_taken_for_absent_while_our_own_are_not_found_either(world):
    def leave(call):
        world.telegram.handle(call)
        world.telegram.outside.add(CHANNEL)
        return HANG_UP

    world.telegram.faults = [leave]
    world.hot_list(QUAKE)
    world.run()
    world.telegram.outside.clear()
    world.run()
    assert (ours(world), world.outcomes(QUAKE)) == ([FIRST, QUAKE], ["unknown"])
    assert any(QUAKE in notice.text for notice in world.telegram.posts_in(OPERATOR))


def test_a_new_channel_under_the_old_name_is_searched_by_its_own_ids(world):
    world.telegram.last_ids[CHANNEL] = 500
    world.hot_list(ROCKET)
    world.run()
    world.telegram.posts.clear()
    world.telegram.last_ids[CHANNEL] = 0
    world.hot_list(QUAKE)
    world.run()
    world.telegram.faults = [unclear(world, True)]
    world.hot_list(METRO)
    world.run()
    assert ours(world) == [QUAKE, METRO]


def test_a_part_that_cannot_be_looked_for_does_not_end_the_rest(world):
    world.models.write = lambda data: json.dumps(
        {"summary": "据报道，涉及街区。" * 1000, "sources": [1]}
    )
    _protect(world)
    world.telegram.faults = [None, unclear(world, True)]
    world.hot_list(QUAKE)
    assert "may have arrived" in " ".join(world.run().outputs["problems"])
    assert ours(world)[1:] == ["(1/3)", "(2/3)", "(3/3)"]


def test_one_refused_message_does_not_mark_a_working_channel_as_down(world):
    def picky(call):
        is_refused = call.form["chat_id"] == CHANNEL and "地铁" in call.form["text"]
        return refusal(400, "Bad Request: odd") if is_refused else world.telegram.handle(call)

    world.settings["alerts"]["after_failures"] = 1
    world.telegram.faults = [picky] * 20
    world.hot_list(QUAKE, METRO)
    world.run()
    assert (ours(world), world.telegram.posts_in(OPERATOR)) == ([FIRST, QUAKE], [])
