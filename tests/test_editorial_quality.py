"""The regression gate: the labelled week, scored as benchmarks/editorial.py scores it."""

import pytest

from benchmarks import headlines
from benchmarks.editorial import categories, channel, judged, merging, merging_days, posts_in


@pytest.fixture(scope="module")
def week(real_data):
    return headlines.week(real_data)


def test_the_default_channel(real_data, week):
    figures = channel(real_data, week)
    assert 25 <= figures["posts_a_day"] <= 40
    assert figures["news"] >= 85
    assert figures["junk"] <= 1
    assert figures["plain"] >= 90
    assert figures["repeats"] <= 5
    assert figures["major"] >= 90
    assert figures["delay_hours"] <= 1
    assert figures["editors"] >= 36


def test_a_channel_with_only_weibo(real_data, week):
    figures = channel(real_data, week.only("weibo"))
    assert figures["posts_a_day"] >= 8
    assert figures["news"] >= 68  # The aim is 70, which it does not reach yet.
    assert figures["gossip"] <= 5


def test_categories(week):
    assert categories(week)["right"] >= 78


def test_merging_with_no_model(real_data):
    figures = merging(merging_days(real_data))
    assert figures["repeats"] <= 8
    assert figures["swallowed"] <= 2
    assert figures["untold"] <= 7


def test_the_shortlist_leaves_a_perfect_judge_few_repeats(real_data):
    figures = judged(merging_days(real_data))
    assert figures["repeats"] <= 5
    assert figures["asked"] <= 25


def test_a_nights_scandals_are_each_told_and_none_is_held_as_like_another(real_data):
    window = headlines.month_windows(real_data)[0].between("2026-03-11", "2026-03-17")
    told = [window.labels[post.title]["event"] for post in posts_in(window.decide())]
    food, medicine = "3703", "3764"  # as benchmarks/month-labels.tsv numbers them
    assert (told.count(food), told.count(medicine)) == (1, 1)
