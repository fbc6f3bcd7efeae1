"""Whether a refusal is blamed on the post or on the chat."""

import pytest

from tests.world.telegram import CHANNEL, OPERATOR, refusal

METRO, QUAKE, ROCKET, BANK = (
    "青岚市地铁5号线开通",
    "澄川县发生4.8级地震",
    "星槎卫星升空",
    "望舒银行降息",
)
UNKNOWN = "SOMETHING_NEW"


def refuse(world, description, *titles):
    def picky(call):
        if call.form["chat_id"] == CHANNEL and any(title in call.form["text"] for title in titles):
            return refusal(400, f"Bad Request: {description}")
        return world.telegram.handle(call)

    world.telegram.intercept = picky


def passes(world, *arrivals):
    """One for each list of new titles. Gives how many posts each made."""
    posted = []
    for titles in arrivals:
        if titles:
            world.hot_list(*titles)
        posted.append(world.run().outputs["posted"])
    return posted


def notices(world):
    return "".join(headline[0] for headline in world.telegram.headlines(OPERATOR))


@pytest.mark.parametrize(
    "arrivals",
    [
        [[METRO, QUAKE]],
        [[METRO], [QUAKE], [ROCKET], [BANK]],
        [[METRO], [], [QUAKE]],
    ],
)
@pytest.mark.parametrize("description", [UNKNOWN, "CHAT_RESTRICTED"])
def test_a_refusal_of_different_posts_holds_them_until_the_chat_works(world, arrivals, description):
    world.settings["alerts"]["after_failures"] = 100
    world.telegram.barred[CHANNEL] = description
    passes(world, *arrivals)
    [alert] = world.telegram.posts
    assert description.lower() in alert.text
    passes(world, [], [], [])
    world.telegram.barred.clear()
    passes(world, [], [])
    titles = [title for titles in arrivals for title in titles]
    assert sorted(world.telegram.headlines()) == sorted(titles)
    assert notices(world) == "⚠✅"


@pytest.mark.usefixtures("on_each_store")
def test_a_second_outage_is_judged_afresh(world):
    for titles in ([METRO, QUAKE], [ROCKET, BANK]):
        world.telegram.barred[CHANNEL] = UNKNOWN
        passes(world, titles, [], [])
        world.telegram.barred.clear()
        assert passes(world, []) == [2]
    assert notices(world) == "⚠✅⚠✅"


def test_a_known_refusal_of_the_message_fails_it_however_many_meet_it(world):
    refuse(world, "message is too long", METRO, QUAKE)
    passes(world, [METRO, QUAKE], [], [])
    assert world.outcomes(METRO) == world.outcomes(QUAKE) == ["held", "held", "failed"]


def test_a_post_fails_after_three_tries_while_others_get_through(world):
    refuse(world, UNKNOWN, METRO)
    assert passes(world, [QUAKE, METRO], [ROCKET], [BANK]) == [1, 1, 1]
    assert (world.outcomes(METRO), notices(world)) == (["held", "held", "failed"], "🚫")


def test_two_bad_posts_do_not_hold_up_the_one_behind_them(world):
    refuse(world, UNKNOWN, METRO, QUAKE)
    assert passes(world, [METRO, QUAKE, ROCKET], [], []) == [1, 0, 0]
    assert world.outcomes(METRO)[-1] == world.outcomes(QUAKE)[-1] == "failed"
    assert notices(world) == "🚫"


def test_two_bad_posts_fail_once_another_shows_that_the_chat_works(world):
    refuse(world, UNKNOWN, METRO, QUAKE)
    assert passes(world, [METRO, QUAKE], [], [], [ROCKET], [], [BANK]) == [0, 0, 0, 1, 0, 1]
    assert world.outcomes(METRO)[-1] == world.outcomes(QUAKE)[-1] == "failed"
    assert notices(world) == "⚠✅🚫"
