"""Some words over the retained days."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.common.reasons import Invalid
from service.context.view import open_view
from service.editorial.keywords import Keywords
from service.editorial.terms import plain
from service.pipeline.execution import PassRequest
from service.query.trend import trend_of
from service.query.words import Words
from tests.world.news import BRIDGE, METRO, METRO_REWORDED, QUAKE, ROCKET

MARATHON = "青岚马拉松三万人参赛"


def trend(world, text, **options):
    return trend_of(open_view(world.runner().services), text, **options)


def hourly(world, *listings):
    for titles in listings:
        world.hot_list(*titles)
        world.run(1)


def found(text, *titles):
    return list(Words.read(text).among({title: plain(title) for title in titles}))


def test_a_word_dates_from_its_own_first_title_and_not_from_its_event(world):
    hourly(world, [METRO])
    world.hot_list(METRO_REWORDED, name="other")
    world.run(5)
    answer = trend(world, "五号线")
    assert (answer.first_seen, answer.first_on) == ("2030-03-05T02:00:00+08:00", ("other",))
    assert [day.events for day in answer.days] == [0, 1]
    assert [(event.title, event.first_on) for event in answer.events] == [
        (METRO_REWORDED, ("weibo",))
    ]


@pytest.mark.parametrize("text", ["#青岚#", "《青岚》 地铁", "「青岚」", "青岚 !【马拉松】"])
def test_a_topics_marks_are_not_part_of_the_word(text):
    assert found(text, METRO, QUAKE) == [METRO]


def test_a_mark_within_a_word_is_part_of_it():
    assert found("C# F#", "C# 与 F# 的新版本", "C 与 F 的新版本") == ["C# 与 F# 的新版本"]


@pytest.mark.usefixtures("on_each_store")
def test_an_event_has_its_sightings_hours_ranks_and_first_list(world):
    world.hot_list(ROCKET, name="other")
    hourly(world, [QUAKE, METRO])
    world.hot_list(ROCKET, BRIDGE, METRO_REWORDED, name="other")
    hourly(world, [METRO, QUAKE], [QUAKE])
    world.hot_list(ROCKET, name="other")
    hourly(world, [QUAKE])
    [event] = trend(world, "地铁").events
    assert (event.first_seen[11:16], event.last_seen[11:16]) == ("21:00", "23:00")
    assert (event.hours_listed, event.best_rank, event.first_on) == (2, 1, ("weibo",))
    stays = [(stay.source, stay.best_rank, stay.hours_listed) for stay in event.lists]
    assert stays == [("weibo", 1, 1), ("other", 3, 1)]
    assert event.posted


def test_the_title_shown_has_the_words(world):
    hourly(world, [METRO, METRO_REWORDED])
    for words, title in (("今日", METRO), ("五号线", METRO_REWORDED)):
        assert [event.title for event in trend(world, words).events] == [title]


def test_an_absence_adds_no_hours(world):
    hourly(world, [METRO], [METRO], [QUAKE], [QUAKE], [METRO], [METRO], [QUAKE])
    assert trend(world, "地铁").events[0].hours_listed == 2


def test_an_outage_counts_as_two_hours(world):
    hourly(world, [METRO], [METRO], [METRO], [METRO])
    world.run(20)
    assert trend(world, "地铁").events[0].hours_listed == 3 + 2


def test_a_list_that_fails_adds_none_meanwhile(world):
    world.hot_list(QUAKE, name="other")
    hourly(world, [METRO], [METRO])
    world.sites.serve("/weibo", "not a list")
    for _ in range(5):
        world.run(1)
    assert trend(world, "地铁").events[0].hours_listed == 1


def test_the_days_are_local_and_tell_no_event_from_no_pass(world):
    for hours, titles in ((3, [METRO]), (1, [METRO, MARATHON]), (1, [QUAKE]), (48, [QUAKE])):
        world.hot_list(*titles)
        world.run(hours)
    answer = trend(world, "青岚", limit=1)
    assert [(day.date, day.events, day.hours_listed, day.passes) for day in answer.days] == [
        ("2030-03-04", 1, 1, 1),
        ("2030-03-05", 2, 0, 2),
        ("2030-03-06", 0, 0, 0),
        ("2030-03-07", 0, 0, 1),
    ]
    assert (answer.sparkline, answer.total, len(answer.events)) == ("▅█·▁", 2, 1)


def test_a_feeds_entry_counts_on_the_day_that_it_came(world):
    world.feed({"title": METRO, "link": "https://blog.example/1"})
    world.run()
    world.run(24)
    answer = trend(world, "地铁")
    assert [day.events for day in answer.days] == [1, 0]
    assert (answer.events[0].best_rank, answer.events[0].hours_listed) == (None, 0)


def test_a_long_lived_process_sees_new_titles_and_forgets_expired_ones(world):
    world.hot_list(METRO)
    runner, totals = world.runner(), []
    for hours, titles in ((1, [METRO]), (1, [MARATHON]), (15 * 24, [QUAKE])):
        world.hot_list(*titles)
        world.now += hours * 3600
        runner.start(PassRequest()).result()
        totals.append(trend_of(open_view(runner.services), "青岚").total)
    assert totals == [1, 2, 0]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("青岚", [METRO, MARATHON]),
        ("地铁 青岚", [METRO]),
        ("\u3000青岚，+地铁 ", [METRO]),
        ("青岚 ！地铁", [MARATHON]),
        ("５号线", [METRO]),
        ("/地震|马拉松/", [MARATHON, QUAKE]),
        ("ｎｏｖａ PRO", ["Nova Pro 发布", "Pro 版 Nova"]),
        ("“nova pro”", ["Nova Pro 发布"]),
        ("4.8", [QUAKE]),
        ("青岚 地震", []),
    ],
)
def test_all_words_must_match(text, titles):
    assert found(text, METRO, MARATHON, QUAKE, "Nova Pro 发布", "Pro 版 Nova", "418") == titles


WORDS = st.text("青岚aAＡ5", min_size=1, max_size=2)


@given(
    st.lists(WORDS, min_size=1, max_size=3),
    st.lists(WORDS, max_size=1),
    st.lists(st.text("青岚aAＡ5 ", min_size=1, max_size=6), min_size=1, max_size=3),
)
def test_words_match_as_a_keyword_group_does(wanted, unwanted, titles):
    terms = [*(f"+{word}" for word in wanted), *(f"!{word}" for word in unwanted)]
    verdict = Keywords.parse("\n".join(terms)).judge(titles)
    among = Words.read(" ".join(terms)).among({"event": "\n".join(map(plain, titles))})
    assert bool(among) == bool(verdict.group)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "give a word"),
        (" ，\n", "give a word"),
        ("!地铁", "give a word"),
        ("青" * 201, "at most 200 characters"),
        ("/(青/", "not a valid pattern"),
    ],
)
def test_words_that_cannot_be_sought_are_refused(text, words):
    with pytest.raises(Invalid, match=words):
        Words.read(text)
