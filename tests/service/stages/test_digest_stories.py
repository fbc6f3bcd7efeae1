"""One story in several titles, and several stories in like words."""

from datetime import UTC, datetime

import pytest

from service.stages.digest.previews import is_past
from service.store.events import Mention
from tests.service.stages.test_digest_choice import (
    TO_MORNING,
    digest,  # noqa: F401
    edition,
    entries,
    morning,
    notes,
    titles,
)


def told(world, how, *in_order):
    """Each title is listed an hour after the one before."""
    for number, title in enumerate(in_order):
        if how == "list":
            world.hot_list(title)
        else:
            world.feed(*entries(world, title), name=f"blog{number * (how == 'feeds')}")
        world.run(1)
    world.run(TO_MORNING - len(in_order))
    return sorted((i.titles[0], i.latest and i.latest.label) for i in edition(world).items)


@pytest.mark.parametrize(("how", "order"), [("list", -1), ("feed", -1), ("feeds", 1)])
@pytest.mark.parametrize(
    "story",
    [
        ("记者卧底云杉酒店：保洁用浴巾擦马桶", "云杉酒店否认保洁用浴巾擦马桶"),
        ("岚川医院被指伪造病历骗取医保基金", "岚川医院回应被指伪造病历骗保：不属实"),
        (
            "Memo shows Orion Motors hid brake faults",
            "Orion Motors rejects claims it hid brake faults",
        ),
    ],
)
def test_the_news_leads_and_its_answer_follows_whichever_came_first(world, how, order, story):
    assert told(world, how, *story[::order]) == [story]


@pytest.mark.parametrize("how", ["feed", "feeds"])
@pytest.mark.parametrize(
    "pair",
    [
        ("青岚市将新建12所公办幼儿园", "澄川市新建8所公办幼儿园"),
        ("远帆汽车被曝拖欠供应商货款", "星槎汽车否认拖欠供应商货款"),
        ("Northgate Bank accused of selling user data", "Southport Bank denies selling user data"),
    ],
)
def test_another_place_or_firm_is_another_story(world, how, pair):
    assert told(world, how, *pair) == [(title, None) for title in sorted(pair)]


def test_a_headline_with_to_is_a_preview(world):
    done = "Wren Labs unveils its first folding phone"
    assert told(world, "feeds", "Wren Labs to unveil its first folding phone", done) == [
        (done, None)
    ]


@pytest.mark.parametrize("how", ["list", "feed"])
def test_only_the_last_toll_is_shown(world, how):
    tolls = [f"栖霞山体滑坡致{dead}人遇难" for dead in (3, 12, 30)]
    assert told(world, how, tolls[0], f"官方回应{tolls[0]}", *tolls[1:]) == [(tolls[-1], None)]


def test_a_feeds_own_follow_up_is_its_storys_latest(world):
    news = "青禾食品被曝使用过期原料生产婴儿米粉"
    steps = ("青禾食品否认使用过期原料生产婴儿米粉", f"{news} 负责人被刑拘")
    assert told(world, "feed", news, *steps) == [(news, steps[-1])]


@pytest.mark.parametrize(
    ("title", "has_passed"),
    [
        ("澄川县今晚发生5.8级地震", False),
        ("星槎三号今晚发射成功", False),
        ("青岚市长今晚辞职", False),
        ("央行今日降准 将释放1万亿元资金", False),
        ("3月4日澄川发生地震 救援队将连夜搜救", False),
        ("话剧《今夜开幕》获奖", False),
        ("Two killed in warehouse fire tonight", False),
        ("星槎三号今晚23时44分发射", True),
        ("星槎三号将于今日发射", True),
        ("3月4日下午将举行发布会", True),
        ("Council is expected to vote tonight", True),
    ],
)
def test_what_happened_on_a_day_is_no_preview_of_it(title, has_passed):
    seen = datetime(2030, 3, 4, 20, tzinfo=UTC).timestamp()
    mention = Mention(source="", title=title, url="", keys=(), first_seen=seen)
    assert is_past(mention, seen + 43_200, UTC) == has_passed


def test_a_themed_digest_puts_an_entry_of_no_known_category_last(world):
    world.settings["digests"][0]["categories"] = ["finance"]
    tip, news = "Five stretches to fix your back pain", "望舒银行三季度净利润增长12%"
    world.feed(*entries(world, tip, news))
    assert titles(morning(world)) == [news, tip]


def test_a_short_key_point_is_set_off_from_its_source(world):
    world.feed(*entries(world, "Why bridges fall"), name="Spans", weight=2)
    world.feed(*entries(world, "Notes on my garden shed", "Sourdough starter timing explained"))
    assert morning(world).message.points == ("Spans · Why bridges fall",)


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (
            "<p>Engineers say that repairs could take all winter</p><p>It shut on Monday.</p>",
            "Engineers say that repairs could take all winter. It shut on Monday.",
        ),
        (
            "It shut on Monday after a warning from<br>Wren County, whose engineers<br>saw cracks.",
            "It shut on Monday after a warning from Wren County, whose engineers saw cracks.",
        ),
    ],
)
def test_a_standfirst_ends_before_the_body_and_a_wrapped_line_does_not(world, text, quoted):
    world.feed(*entries(world, "Harbour bridge closes to all traffic", description=text))
    assert morning(world).message.sections[0].entries[0].text == quoted


@pytest.fixture
def light(world):
    world.settings["models"] = [{"name": "writer", "url": world.models.url, "tier": "light"}]
    world.settings["digests"][0] |= {"max_items": 1, "sections": ["All"]}


def test_interests_reach_what_the_rules_put_last(world, light):
    world.settings["digests"][0]["interests"] = "袜子"
    world.models.label = lambda entry: "3" if "袜子" in entry["title"] else "1"
    world.feed(*entries(world, *notes("note", 12), "原来袜子还能这样叠"))
    assert titles(morning(world)) == ["原来袜子还能这样叠"]


def test_what_the_model_did_not_read_does_not_pass_the_best_that_it_did(world, light):
    world.models.label = lambda entry: "1" if entry["title"] == "Best" else "0"
    world.feed(
        *entries(world, "Best", description="A longer text."), *entries(world, *notes("n", 15))
    )
    assert titles(morning(world)) == ["Best"]
