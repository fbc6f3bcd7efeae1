from tests.world.telegram import FORUM, TOPIC

TITLES = ["青岚地铁开通", "澄川发生地震", "星槎卫星升空", "望舒银行降息", "南浦港口复航"]


def test_what_exceeds_a_pass_waits_for_the_next_best_first(world):
    world.channel |= {"max_first_pass": 5, "max_per_pass": 2}
    world.hot_list(*TITLES)
    assert [world.run().outputs["posted"] for _ in range(4)] == [2, 2, 1, 0]
    assert world.telegram.headlines() == TITLES
    assert world.outcomes(TITLES[4]) == ["held", "posted"]


def test_the_days_budget_starts_again_at_local_midnight(world):
    world.channel["max_per_day"] = 2
    world.hot_list(*TITLES[:3])
    assert [world.run(hours_later=h).outputs["posted"] for h in (0, 3.9, 0.2)] == [2, 0, 1]


def test_unsent_work_expires_with_its_reason(world):
    world.channel |= {"max_per_pass": 1, "max_age_hours": 2}
    world.hot_list(*TITLES[:2])
    world.run()
    assert world.run(hours_later=3).outputs["posted"] == 0
    last = world.decisions(TITLES[1])[-1]
    assert last.outcome == "expired"
    assert "max_age_hours" in last.reason


def test_the_first_places_are_filled_whatever_the_score(world):
    world.channel["min_score"] = 99
    world.hot_list(TITLES[0])
    world.run()
    world.hot_list(*TITLES[:2])
    world.run()
    assert world.telegram.headlines() == TITLES[:1]
    assert "min_score" in world.decisions(TITLES[1])[-1].reason


def test_entertainment_is_left_out_unless_asked_for(world):
    world.settings["channels"].append({"name": "all", "categories": "all"})
    row = {"word": "云间客大结局", "realpos": 1, "flag_desc": "剧集"}
    world.source("weibo", "weibo", {"data": {"realtime": [row]}})
    world.run()
    outcomes = {decision.channel: decision.outcome for decision in world.decisions()}
    assert outcomes == {"main": "filtered", "all": "posted"}


def test_channels_have_their_own_sources_and_share_search_and_briefs(world):
    forum = {"name": "forum", "kind": "telegram", "chat": FORUM, "topic": TOPIC}
    world.settings["channels"].append(forum | {"sources": ["weibo"]})
    world.hot_list(TITLES[0])
    world.hot_list(TITLES[1], name="other")
    world.run()
    assert world.telegram.headlines() == TITLES[:2]
    assert world.telegram.headlines(FORUM) == TITLES[:1]
    assert len(world.search.queries) == len(world.models.calls) == 2
