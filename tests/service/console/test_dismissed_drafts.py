"""A dismissal reaches the digests that were begun before it, until they are released."""

from dataclasses import replace

import pytest

from channels.message import Entry, Message, Section, Sentence
from service.stages.digest.take_out import take_out
from service.store.digests import EDITIONS, Stage, save_edition
from tests.service.console.test_actions import (
    DIGEST,
    DIGEST_PAGE,
    METRO,
    QUAKE,
    _without_briefs,  # noqa: F401 (a fixture)
    add_channel,
    holding,
    with_draft,
)


def sent_digest(world):
    [post] = world.telegram.posts_in("@news")
    return post.text


def test_a_draft_loses_a_dismissed_story_and_an_older_approval_is_refused(world):
    desk = with_draft(world)
    unread = desk.form(DIGEST_PAGE, "approve")
    desk.order("dismiss", desk.id(QUAKE))
    assert QUAKE in desk.page(DIGEST_PAGE).select_one("#left-out").text
    assert desk.tap(unread).status_code == 409
    desk.tap(desk.form(DIGEST_PAGE, "approve"))
    assert (QUAKE in sent_digest(world), METRO in sent_digest(world)) == (False, True)


def test_undo_puts_it_back(world):
    desk = with_draft(world)
    for action in ("dismiss", "restore", "restore"):
        desk.order(action, desk.id(QUAKE))
    assert desk.page(DIGEST_PAGE).select_one("article").text.count(QUAKE) >= 1
    assert QUAKE not in desk.page(DIGEST_PAGE).select_one("#left-out").text


def test_a_digest_that_is_still_being_written_loses_it_too(world):
    desk = with_draft(world)
    store = desk.runner.services.store
    begun = replace(EDITIONS.get(store, DIGEST), stage=Stage.WRITING, message=None, order=())
    store.commit(save_edition(begun, 10**6))
    desk.order("dismiss", desk.id(QUAKE))
    world.settings["digests"][0]["needs_approval"] = False
    world.run()
    assert (QUAKE in sent_digest(world), METRO in sent_digest(world)) == (False, True)


def test_the_overviews_still_cite_the_right_entries(world):
    draft = EDITIONS.get(with_draft(world).runner.services.store, DIGEST)
    a, b, c = (Entry(headline=name, number=n) for n, name in enumerate("abc", 1))
    sections = (
        Section("first", (a, b), (Sentence("both", (1, 2)), Sentence("of b", (2,)))),
        Section("second", (c,), (Sentence("of c", (3,)),)),
    )
    draft = replace(draft, message=Message(headline="", sections=sections), order=tuple("abc"))
    assert take_out(draft, "a", "why").message.sections == (
        Section("first", (replace(b, number=1),), (Sentence("of b", (1,)),)),
        Section("second", (replace(c, number=2),), (Sentence("of c", (2,)),)),
    )


@pytest.mark.parametrize("is_written", [True, False])
@pytest.mark.parametrize(("channel", "is_told"), [("main", False), ("second", True)])
def test_a_dismissal_in_one_channel_covers_a_digest_that_goes_only_there(
    world, is_written, channel, is_told
):
    add_channel(world)
    world.settings["digests"] = [{"at": "21:00", "needs_approval": True, "channels": ["main"]}]
    desk = holding(world, METRO, QUAKE)
    world.run(hours_later=1.1 * is_written)
    desk.order("dismiss", desk.id(QUAKE), channel=channel)
    world.run(hours_later=1.1)
    desk.order("approve", DIGEST)
    assert (QUAKE in sent_digest(world)) == is_told


def test_undoing_a_dismissal_everywhere_keeps_an_earlier_one_in_one_channel(world):
    add_channel(world)
    desk = holding(world, QUAKE)
    desk.order("dismiss", desk.id(QUAKE), channel="main")
    undo = desk.page(desk.order("dismiss", desk.id(QUAKE)).location).select(".receipt input")
    for _ in range(2):
        desk.tap({field["name"]: field["value"] for field in undo})
    assert [desk.state(QUAKE, name) for name in ("main", "second")] == ["dismissed", "pending"]
