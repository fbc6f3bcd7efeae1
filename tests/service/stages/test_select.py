import pytest

from tests.world.server import Answer
from tests.world.telegram import CHANNEL, FORUM, TOPIC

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
    world.settings["channels"].append(
        {"name": "all", "categories": world.channel.pop("categories")}
    )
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


@pytest.fixture
def defaults(world):
    """The default filter, and the floor for heat alone, past the first reading."""
    del world.channel["categories"], world.channel["min_score"]
    world.channel["max_first_pass"] = 0
    for name in "abcde":
        world.hot_list("开场", name=name)
    world.run()


@pytest.mark.usefixtures("defaults")
def test_a_held_event_is_scored_again_as_it_grows(world):
    world.hot_list(TITLES[1], name="a")
    assert [world.run().outputs["posted"] for _ in range(2)] == [0, 0]
    world.hot_list("开场", TITLES[1], name="b")
    world.run(hours_later=1)
    held, _, posted = world.decisions(TITLES[1])
    assert held.reason.startswith("score 1.00 = (a #1 1.00) [heat 1.00, value ")
    assert held.reason.endswith("] is below 1.25 (min_score)")
    assert (posted.reason.partition(" [")[0], posted.category) == (
        "score 1.92 = (a #1 1.00 + b #2 0.92)",
        "safety",
    )


@pytest.mark.usefixtures("defaults")
def test_the_floor_falls_when_the_other_lists_are_down(world):
    for name in "bcde":
        world.source(name, "weibo", Answer(status=404))
    world.hot_list(TITLES[1], name="a")
    assert [world.run(hours_later=hours).outputs["posted"] for hours in (0, 4)] == [0, 1]


@pytest.mark.usefixtures("defaults")
def test_feeds_are_exempt_from_the_default_floor_and_drops(world):
    world.feed()
    world.run()
    world.feed({"title": "新电影票房破亿 导演致谢", "link": "https://blog.example/1"})
    assert world.run().outputs["posted"] == 1


@pytest.mark.usefixtures("defaults")
def test_a_sources_weight_counts(world):
    world.settings["sources"][0]["weight"] = 2
    world.hot_list(TITLES[1], name="a")
    assert world.run().outputs["posted"] == 1


@pytest.mark.parametrize(
    ("settings", "posted"),
    [
        ({"exclude": ["地震"]}, [0, 2]),
        ({"include": ["/地[铁震]/"], "exclude": "青岚"}, [1]),
        ({"categories": ["safety"]}, [1]),
        ({"category_weights": {"safety": 0}}, [0, 2]),
        ({"category_weights": {"safety": 0.5}}, [0, 2, 1]),
    ],
)
def test_filters_and_weights(world, settings, posted):
    world.channel |= settings
    world.hot_list(*TITLES[:3])
    world.run()
    assert world.telegram.headlines() == [TITLES[n] for n in posted]


def test_the_lexicon_can_be_edited(world):
    world.settings["lexicon"] = {"sports": ["青岚"]}
    world.hot_list(TITLES[0])
    world.run()
    assert world.decisions()[0].category == "sports"


def test_a_keyword_file_beside_the_configuration_limits_its_groups(world):
    (world.folder / "words.txt").write_text("青岚\n澄川\n@1\n", encoding="utf-8-sig")
    world.channel["keyword_file"] = "words.txt"
    world.hot_list(*TITLES[:3])
    for count in (1, 2):
        assert world.cli("run").returncode == 0
        assert world.telegram.headlines() == TITLES[:count]


@pytest.mark.parametrize(("answer", "outcome"), [("sports", "filtered"), ("society", "posted")])
def test_the_light_model_gives_a_category_once_and_only_where_it_is_in_doubt(
    world, answer, outcome
):
    asked, doubtful = [], "青岚 新气象"
    world.use_light_model(lambda entry: asked.append(entry["title"]) or answer)
    del world.channel["categories"]
    world.settings["channels"].append({"name": "second"})
    world.hot_list(doubtful, "林望舒新剧杀青", "望舒银行宣布降息")
    world.run()
    assert asked == [doubtful]
    assert world.outcomes(doubtful) == [outcome] * 2
    assert world.outcomes("林望舒新剧杀青") == ["filtered"] * 2


@pytest.mark.usefixtures("defaults")
def test_interests_raise_and_lower_a_score(world):
    world.channel["interests"] = "航天"
    world.use_light_model(lambda e: "yes" if e["interests"] and "卫星" in e["title"] else "no")
    world.hot_list(TITLES[1], TITLES[2], name="a")
    world.hot_list(TITLES[1], name="b")
    world.run()
    assert world.telegram.headlines() == [TITLES[2]]
    assert "interests 0.25" in world.decisions(TITLES[1])[-1].reason


def test_quiet_hours_hold_across_midnight_and_do_not_age_the_work(world):
    world.channel |= {"quiet_hours": "19:30-07:00", "max_age_hours": 2, "max_per_pass": 1}
    world.hot_list(*TITLES[:2])
    assert [world.run(hours_later=h).outputs["posted"] for h in (0, 5, 5.9, 0.2)] == [0, 0, 0, 1]
    assert world.telegram.headlines() == TITLES[:1]
    assert "quiet_hours" in world.decisions(TITLES[0])[0].reason


def test_a_post_that_failed_earlier_also_keeps_the_quiet_hours(world):
    world.channel["quiet_hours"] = "21-7"
    world.telegram.kicked_from.add(CHANNEL)
    world.hot_list(TITLES[0])
    world.run()
    world.telegram.kicked_from.clear()
    assert [world.run(hours_later=h).outputs["posted"] for h in (2, 10)] == [0, 1]


def test_the_morning_cannot_spend_the_evenings_share(world):
    world.channel |= {"max_per_day": 20, "max_per_pass": 99, "max_age_hours": 48}
    world.settings |= {"search": [], "models": []}
    world.feed()
    world.run(hours_later=4)
    world.feed(*({"title": f"Note {n}", "guid": f"{n}"} for n in range(40)))
    posted = [world.run(hours_later=hours).outputs["posted"] for hours in (0, 12, 8)]
    assert posted == [4, 7, 4]
    for name in "abc":
        world.hot_list(TITLES[1], name=name)
    assert world.run().outputs["posted"] == 1  # breaking news has room
