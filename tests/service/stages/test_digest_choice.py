"""Which stories a digest takes, and under which titles."""

from collections import Counter
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest

from service.common.reasons import code_of
from service.stages.digest.previews import is_past, looks_ahead
from service.store.digests import EDITIONS, edition_id
from service.store.events import Mention
from tests.world.server import Answer

NEWS = ["澄川县发生6.8级地震 已致12人遇难", "望舒央行宣布下调基准利率至2.35%"]
TRIVIA = [
    "这只小猫也太可爱了吧",
    "今天的桂花拿铁你喝了吗",
    "周末宅家穿搭分享",
    "原来袜子还能这样叠",
]
EXPOSE = "青禾食品被曝使用过期原料生产婴儿米粉"
TO_MORNING = 12.6


@pytest.fixture(autouse=True)
def digest(world):
    world.settings |= {"models": [], "search": [], "alerts": {}, "digests": [{"at": "08:30"}]}
    world.channel["sources"] = []
    return world.settings["digests"][0]


def edition(world, day="2030-03-05"):
    return EDITIONS.get(world.runner().services.store, edition_id("daily", day))


def morning(world):
    world.run()
    world.run(TO_MORNING)
    return edition(world)


def titles(edition):
    return [item.titles[0] for item in edition.items]


def reasons(edition):
    return {c.title: code_of(c.left_out) for c in edition.candidates if c.left_out}


def entries(world, *titles, hours_ago=None, **fields):
    at = datetime.fromtimestamp(world.now - 3600 * (hours_ago or 0), UTC)
    dated = {} if hours_ago is None else {"pubDate": format_datetime(at)}
    return [{"title": t, "link": f"https://blog.example/{t}", **dated, **fields} for t in titles]


def notes(feed, count):
    return [f"{feed}{number}" for number in range(count)]


def test_news_goes_before_trivia_which_only_fills_a_thin_digest(world, digest):
    world.feed(*entries(world, *TRIVIA, *NEWS))
    digest["max_items"] = 4
    made = morning(world)
    assert sorted(titles(made)) == sorted(NEWS)
    assert set(reasons(made).values()) == {"prefer"}
    world.feed(*entries(world, *(f"{title}2" for title in TRIVIA)))
    world.run(24)
    assert len(edition(world, "2030-03-06").items) == 4


def test_in_another_language_sources_and_weights_decide(world, digest):
    shared = "Harbour bridge closes after cracks are found in two piers"
    world.feed(*entries(world, "Notes on my garden shed", shared), name="one")
    world.feed({"title": shared, "link": "https://two.example/a"}, name="two")
    world.feed(*entries(world, "Sourdough starter timing explained"), name="dear", weight=1.5)
    assert [title.split()[0] for title in titles(morning(world))] == [
        "Harbour",
        "Sourdough",
        "Notes",
    ]


@pytest.mark.parametrize(
    ("feeds", "settings", "most"), [(3, {}, 3), (2, {}, 9), (2, {"max_per_source": 2}, 2)]
)
def test_one_busy_feed_cannot_fill_it(world, digest, feeds, settings, most):
    digest |= {"max_items": 9, **settings}
    world.feed(*entries(world, *notes("busy", 20)), name="busy", weight=5)
    for name in ("calm", "still")[: feeds - 1]:
        world.feed(*entries(world, name), name=name)
    made = morning(world)
    assert Counter(item.sources[0] for item in made.items)["busy"] == most
    assert ("max_per_source" in reasons(made).values()) == (most < 9)


def test_feeds_take_turns_and_the_newest_go_first_where_nothing_else_decides(world, digest):
    digest["max_items"] = 4
    for name in ("one", "two"):
        dated = (entries(world, f"{name}{n}", hours_ago=n)[0] for n in (3, 1, 2))
        world.feed(*dated, name=name)
    assert sorted(titles(morning(world))) == ["one1", "one2", "two1", "two2"]


def test_only_what_was_published_in_the_window_or_has_no_date_is_a_candidate(world):
    old = (*entries(world, "Ancient", hours_ago=9000), *entries(world, "Stale", hours_ago=12))
    world.feed(*old, *entries(world, "Fresh", hours_ago=11), *entries(world, "Undated"))
    assert sorted(c.title for c in morning(world).candidates) == ["Fresh", "Undated"]


def test_an_entry_that_its_feed_showed_too_late_for_one_digest_is_in_the_next(world):
    world.feed(*entries(world, "First"))
    morning(world)
    world.feed(*entries(world, "Late", hours_ago=2), *entries(world, "Old", hours_ago=40))
    world.run(1)
    world.run(23)
    assert titles(edition(world, "2030-03-06")) == ["Late"]


def test_the_light_model_rates_from_title_and_lead_by_the_interests(world, digest):
    def label(entry):
        is_wanted = entry["interests"] == "Sailing" and "boat" in entry.get("lead", "")
        return "3" if is_wanted else "1"

    digest |= {"interests": "Sailing", "max_items": 2, "sections": ["All"]}
    world.settings["models"] = [{"name": "writer", "url": world.models.url, "tier": "light"}]
    world.models.label = label
    wanted = entries(world, "A long weekend", description="We took the boat out to the island.")
    world.feed(*entries(world, *notes("note", 12), *NEWS), *wanted)
    world.run()
    calls = world.run(TO_MORNING).outputs["calls"]
    assert titles(edition(world))[0] == "A long weekend"
    assert [call["task"] for call in calls].count("importance") == 2


def test_a_light_model_that_fails_leaves_the_rules_order(world):
    world.settings["models"] = [{"name": "writer", "url": world.models.url, "tier": "light"}]
    world.models.fault = Answer({"error": "down"}, 500)
    world.feed(*entries(world, TRIVIA[0], NEWS[0]))
    assert titles(morning(world)) == [NEWS[0], TRIVIA[0]]


@pytest.mark.parametrize("hours_between", [0, 2])
def test_a_story_leads_with_its_news_and_adds_the_denial(world, hours_between):
    denial = "青禾食品否认使用过期原料生产婴儿米粉"
    world.hot_list(TRIVIA[0], EXPOSE)
    if hours_between:
        world.run()
    for name in ("one", "two"):
        world.hot_list(denial, name=name)
    world.run(hours_between)
    world.run(TO_MORNING - hours_between)
    first = edition(world).items[0]
    assert (first.titles[0], first.latest.label) == (EXPOSE, denial)
    assert denial not in titles(edition(world))


def test_news_from_before_the_window_leads_unless_a_digest_told_it(world, digest):
    digest["window_hours"] = 6
    world.hot_list(EXPOSE)
    world.run()
    world.hot_list(f"{EXPOSE} 负责人被刑拘")
    world.run(10)
    world.run(2.6)
    [item] = edition(world).items
    assert (item.titles[0], "刑拘" in item.latest.label) == (EXPOSE, True)
    world.hot_list(f"{EXPOSE} 负责人获刑")
    world.run(22)
    world.run(2)
    [item] = edition(world, "2030-03-06").items
    assert ("获刑" in item.titles[0], item.latest) == (True, None)


def test_the_last_toll_leads(world):
    world.hot_list("栖霞山体滑坡致3人遇难")
    world.run()
    world.hot_list("栖霞山体滑坡致30人遇难")
    made = morning(world)
    assert (titles(made), made.items[0].latest) == (["栖霞山体滑坡致30人遇难"], None)


@pytest.mark.parametrize("kind", ["hot_list", "feed"])
@pytest.mark.parametrize(
    ("preview", "done"),
    [
        ("星槎三号载人飞船将择机发射", "星槎三号载人飞船发射成功"),
        ("Starling rocket will launch from Cape Wren", "Starling rocket launches from Cape Wren"),
    ],
)
def test_a_preview_gives_way_to_what_has_happened(world, kind, preview, done):
    for title in (preview, done):
        getattr(world, kind)(*([title] if kind == "hot_list" else entries(world, title)))
        world.run(1)
    world.run(TO_MORNING - 2)
    assert titles(edition(world)) == [done]


def test_a_preview_of_last_night_is_out_and_one_of_today_is_in(world):
    tonight, tomorrow = "美联储今晚公布利率决议", "国家统计局明日公布通胀数据"
    world.hot_list(tonight, tomorrow)
    made = morning(world)
    assert (titles(made), reasons(made)) == ([tomorrow], {tonight: "preview"})


@pytest.mark.parametrize(
    ("title", "is_ahead", "has_passed"),
    [
        ("青岚马拉松将于3月4日举行", True, True),
        ("青岚马拉松将于3月9日举行", True, False),
        ("3月4日起油价将上调", True, False),
        ("Council votes on the harbour plan tonight", True, True),
        ("青岚市长：将严查到底", False, False),
        ("老将夺冠 将近十年首次", False, False),
        ("Mayor says she will resign", False, False),
    ],
)
def test_what_looks_ahead(world, title, is_ahead, has_passed):
    mention = Mention(source="", title=title, url="", keys=(), first_seen=world.now)
    zone = world.runner().services.settings.zone
    assert (looks_ahead(title), is_past(mention, world.now + 43_200, zone)) == (
        is_ahead,
        has_passed,
    )


def test_only_the_chosen_are_researched_and_a_failed_search_marks_it_partial(world, digest):
    world.settings["search"] = [{"kind": "searxng", "url": world.search.url}]
    digest["max_items"] = 1
    world.hot_list(NEWS[0], TRIVIA[0])
    made = morning(world)
    assert (len(world.search.queries), bool(made.items[0].evidence)) == (1, True)
    assert not made.lacks_research
    world.settings["search"][0]["url"] = world.sites.serve("/down", Answer("", 500))
    world.hot_list(NEWS[1])
    world.run(24)
    assert edition(world, "2030-03-06").lacks_research
    assert NEWS[1] in world.telegram.posts[-1].text


@pytest.mark.parametrize("named", [["Tech"], ["Chips"], ["one"]])
def test_a_digest_that_names_a_group_takes_its_feeds_entries(world, digest, named):
    digest["sources"] = named
    world.feed(*entries(world, "Inside"), name="one", group="Tech/Chips")
    world.feed(*entries(world, "Outside"), name="two", group="Food")
    assert titles(morning(world)) == ["Inside"]
