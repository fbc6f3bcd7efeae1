"""Which of a feed's entries it has listed before."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapers import Item, Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS
from service.stages.novelty.identity import recognise
from service.stages.novelty.traits import traits_of
from service.store.entries import Known

NOON = datetime(2030, 3, 4, 12, tzinfo=UTC)
SOON, LATER, TOMORROW = (NOON + timedelta(hours=hours) for hours in (0.2, 2, 24))
NOW = TOMORROW.timestamp()
PORT, REWORDED, RICE = "青岚港新码头启用", "青岚港新建码头今日正式启用", "松川大米迎来丰收"
A, B = "https://a.example/u/status/7", "https://b.example/u/status/7"
SIGNED = "https://mp.example/s?id=7&timestamp={0}&signature={0}".format
TOPICS = [
    PORT,
    RICE,
    "澄川县图书馆延长开放",
    "星槎三号卫星入轨",
    "北渡大桥夜间封闭",
    "A quiet ferry",
]


def at(link):
    return {"url": link, "guid": link}


def entry(**fields):
    usual = {"title": PORT, "url": A, "guid": "g1", "published": NOON, "description": "正文。"}
    return Item(**usual | fields)


def new_in(listed, before, gone=(), hours_gone=1):
    known = [Known(traits_of(item), left_at=NOW - hours_gone * 3600) for item in gone]
    known += [Known(traits_of(item)) for item in before]
    items = {traits_of(item): item for item in listed}
    return [items[traits] for traits, old in recognise(list(items), known, NOW).items() if not old]


BARE = {"published": None, "description": ""}
ANOTHER = {"published": LATER, "description": "另一段。"}
SAME = {
    "another host": (at(A), at(B)),
    "another host, and only a title": (BARE | at(A), at(B)),
    "a signed link": (at(SIGNED(1)), at(SIGNED(2))),
    "a signed link, undated": (at(SIGNED(1)) | {"published": None}, at(SIGNED(2))),
    "a signed link, and no text": (at(SIGNED(1)) | {"description": ""}, at(SIGNED(2))),
    "a signed link and a new title": (at(SIGNED(1)), at(SIGNED(2)) | {"title": REWORDED}),
    "a signed link, and only a title": (BARE | at(SIGNED(1)), at(SIGNED(2))),
    "a signed link and a new date": (at(SIGNED(1)), at(SIGNED(2)) | {"published": TOMORROW}),
    "a signed link and a counter": (at(SIGNED(1)), at(SIGNED(2)) | {"description": "阅读 9"}),
    "any new link, stamped at each fetch": (at(A), at(A + "1") | {"published": SOON}),
    "any new link and text, at one exact time": (
        at(A) | {"published": SOON},
        at(A + "1") | {"description": "阅读 9"},
    ),
    "a later reply": (at(A + "#reply2"), at(A + "#reply3")),
    "a later reply and its date": (at(A + "#r2"), at(A + "#r3") | {"published": LATER}),
    "a later reply under one guid": ({}, ANOTHER | {"url": A + "#reply3"}),
    "a new guid": ({}, {"guid": "g2"}),
    "a new date": ({}, {"published": LATER}),
    "a new guid and date": ({}, {"guid": "g2", "published": LATER}),
    "a new guid and text": ({}, {"guid": "g2", "description": "改过的正文。"}),
    "an update": ({}, ANOTHER),
    "an update with no guid": ({"guid": ""}, ANOTHER),
    "no link, and a new guid": (BARE | {"url": ""}, {"guid": "g2"}),
    "a respelling": ({"guid": "", "url": ""}, {"title": f"#{PORT}#"}),
    "a wholly new headline": ({}, {"title": RICE}),
    "a wholly new headline and text": ({}, {"title": RICE, "description": "另一段。"}),
    "a rewording and an update": ({}, ANOTHER | {"title": REWORDED}),
    "a rewording at a new link": ({}, ANOTHER | {"title": REWORDED, "url": A + "1"}),
    "a rising toll": (BARE | {"title": "北渡山体滑坡3人遇难"}, {"title": "北渡山体滑坡30人遇难"}),
}
OTHER = {
    "replaced": ({}, ANOTHER | {"guid": "g2"}),
    "replaced, with no link": ({"url": ""}, ANOTHER | {"guid": "g2"}),
    "a reused guid": ({}, ANOTHER | {"title": RICE, "url": A + "1"}),
    "a reused guid, undated": (BARE, {"title": RICE, "url": A + "1"}),
    "a reused guid and title": ({}, ANOTHER | {"url": A + "1"}),
    "a reused guid and link": ({}, ANOTHER | {"title": RICE}),
    "a reused link": (at(A), ANOTHER | {"title": RICE}),
    "the next number": (
        {"title": "青岚周刊第12期"},
        ANOTHER | {"title": "青岚周刊第13期", "url": B},
    ),
    "a series under one guid": (
        {"title": "Live now: Ann plays chess"},
        ANOTHER | {"title": "Live now: Ann cooks dinner", "url": A + "1"},
    ),
    "a series under one link": (
        {"title": "青岚市发布暴雨蓝色预警"},
        ANOTHER | {"title": "青岚市发布大风黄色预警", "published": TOMORROW},
    ),
    "a dated column under one link": (
        BARE | at(A) | {"title": "3月4日潮汐"},
        {"title": "3月5日潮汐"},
    ),
    "another fragment": (at(A + "#1"), ANOTHER | at(A + "#2")),
    "another fragment and title": (at(A + "#1"), at(A + "#2") | {"title": RICE}),
    "a column": (at(A), ANOTHER | at(A + "1")),
    "a notice that recurs": (at(A), at(A + "1") | {"published": LATER}),
    "only the title again": (BARE | at(A), at(A + "1")),
    "only the date and text again": (at(A), at(A + "1") | {"title": RICE}),
}


@pytest.mark.parametrize("case", SAME | OTHER)
def test_the_only_entry_changes(case):
    before, changes = (SAME | OTHER)[case]
    after = entry(**before | changes)
    assert new_in([after], [entry(**before)]) == [after] * (case in OTHER)


def test_a_known_entry_that_is_still_listed_is_not_also_its_look_alike():
    first, second = (entry(**BARE | at(f"{A}#{n}")) for n in (1, 2))
    assert new_in([second, first], [first]) == [second]


def test_one_entry_at_two_links_is_new_once():
    assert len(new_in([entry(**at(A)), entry(**at(B))], [])) == 1


@pytest.mark.parametrize("titles", [["每日潮汐"] * 4, [f"潮汐表 {n}" for n in range(4)]])
def test_a_link_that_all_entries_share_vouches_for_none(titles):
    days = [
        entry(title=title, guid="", published=NOON + timedelta(days=n), description=f"第{n}天。")
        for n, title in enumerate(titles)
    ]
    assert new_in(days[1:], days[:3]) == days[3:]


def test_a_state_that_returns_under_a_new_guid_is_new():
    sold_out, on_sale, again = (
        entry(guid=f"c{n}", description=text, published=NOON + timedelta(hours=n))
        for n, text in enumerate(["暂无余票", "周六场开售", "暂无余票"])
    )
    assert new_in([again], [on_sale], gone=[sold_out]) == [again]


@pytest.mark.parametrize("changes", [{"guid": "g2", "published": LATER}, at(SIGNED(2))])
def test_an_entry_that_was_absent_for_a_pass_is_known(changes):
    before = entry(**at(SIGNED(1)))
    assert new_in([replace(before, **changes)], [entry(title=RICE, **at(B))], [before]) == []


def test_an_undated_notice_is_new_again_when_the_last_is_long_gone():
    old, notice = (entry(published=None, **at(A + n)) for n in "12")
    assert [new_in([notice], [], [old], hours) for hours in (1, 100)] == [[], [notice]]


def test_a_link_that_has_had_several_titles_is_a_front_page():
    gone = [entry(title=title, guid="", published=None) for title in TOPICS[1:3]]
    report, next_report = entry(guid=""), entry(guid="", **ANOTHER)
    assert new_in([next_report], [report], gone) == [next_report]


@pytest.mark.parametrize(
    "days",
    [({}, ANOTHER), ({}, {"published": TOMORROW}), (BARE, BARE | {"description": "另一段。"})],
)
def test_columns_that_are_all_replaced_are_all_new(days):
    today, tomorrow = (
        [entry(title=t, **at(f"{A}/{t}/{n}"), **rest) for t in ("早报", "午报", "晚报")]
        for n, rest in enumerate(days)
    )
    assert new_in(tomorrow, today) == tomorrow


def feed_of(numbers):
    return [
        entry(
            title=TOPICS[n],
            url=f"https://a.example/{n}",
            guid=f"g{n}",
            published=NOON - timedelta(hours=n),
            description=f"第{n}篇。",
        )
        for n in numbers
    ]


CHURN = {
    "guid": lambda item: item.guid + "x",
    "url": lambda item: item.url + "?v=b",
    "published": lambda item: LATER,
    "description": lambda item: item.description + " 阅读 9",
}


def churned(item, fields):
    return replace(item, **{field: CHURN[field](item) for field in fields})


@given(st.permutations(range(6)), st.sets(st.sampled_from(list(CHURN)), max_size=3), st.randoms())
def test_whichever_three_fields_a_feed_churns_only_its_new_entry_is_new(order, fields, random):
    fresh, *old = feed_of(order)
    listed = [churned(item, fields) for item in (fresh, *old[:-1])]
    expected = listed[:1]
    random.shuffle(listed)
    assert new_in(listed, old) == expected


SMALL = st.builds(
    entry,
    title=st.sampled_from([PORT, REWORDED, RICE]),
    url=st.sampled_from(["", A, B]),
    guid=st.sampled_from(["", "g1", "g2", A]),
    published=st.sampled_from([None, NOON, LATER]),
    description=st.sampled_from(["", "正文。", "另一段。"]),
)


@given(st.lists(SMALL, max_size=6), st.lists(SMALL, max_size=6), st.randoms())
def test_any_listing_is_known_once_read_and_no_two_are_one_known_entry(before, items, random):
    listed = list(map(traits_of, items))
    found = recognise(
        listed, [Known(traits) for traits in dict.fromkeys(map(traits_of, before))], NOW
    )
    matches = [old for old in found.values() if old]
    assert len(set(matches)) == len(matches)
    random.shuffle(listed)
    assert all(recognise(listed, list(map(Known, found)), NOW).values())


def real_feeds(real_data):
    for file in sorted((real_data / "captures/feeds").iterdir()):
        items = read_items(SCRAPERS["feed"], Page(file.read_bytes()))
        yield new_in([item for item in items if item.title], [])


@pytest.mark.parametrize("length", [2, 5])
def test_no_real_entry_is_taken_for_an_earlier_one(real_data, length):
    for items in real_feeds(real_data):
        for n, item in enumerate(items):
            before, gone = items[n + 1 : n + 1 + length], items[n + 1 + length :]
            assert new_in(items[n : n + length], before, gone) == [item]


# Without date and text, nothing tells apart the entries that share a title and a link.
@pytest.mark.parametrize("fields", [f for f in combinations(CHURN, 2) if {"guid", "url"} & set(f)])
def test_no_real_entry_is_new_for_a_change_of_two_fields(real_data, fields):
    for items in (items for items in real_feeds(real_data) if len(items) >= 4):
        assert new_in([churned(item, fields) for item in items], items) == []
