"""The regression gate: the labelled days, scored as benchmarks/editorial.py scores them."""

import pytest

from benchmarks.editorial import Days, judged, merging, selection


@pytest.fixture(scope="module")
def days(real_data):
    return Days.load(real_data / "timelines")


def test_merging_with_no_model(days):
    figures = merging(days)
    assert figures["repeats"] <= 0.08
    assert figures["swallowed"] <= 0.02
    assert figures["untold"] <= 0.07


def test_the_default_channel(days):
    figures = selection(days)
    assert figures["told"] >= 0.9
    assert figures["entertainment"] <= 0.05
    assert figures["repeats"] <= 0.05


def test_a_channel_with_only_weibo_still_gets_its_news(days):
    figures = selection(days.only("weibo"))
    assert figures["posts"] >= 15 * len(days.each())
    assert figures["entertainment"] <= 0.2


def test_the_shortlist_leaves_a_perfect_judge_few_repeats(days):
    figures = judged(days)
    assert figures["repeats"] <= 0.03
    assert figures["asked"] <= 0.5
