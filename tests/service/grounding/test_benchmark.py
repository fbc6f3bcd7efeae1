"""The regression gate: the cases, scored as benchmarks/grounding.py scores them."""

from benchmarks.grounding import FAITHFUL, LEAST_CAUGHT, MOST_ALTERED, SETS, flagged, outcomes


def test_corrupted_briefs_are_caught_and_faithful_ones_left_alone():
    found = [outcome for name in SETS for outcome in outcomes(name)]
    faithful = [outcome for outcome in found if outcome.kind == FAITHFUL]
    corrupted = [outcome for outcome in found if outcome.kind != FAITHFUL]
    assert min(len(faithful), len(corrupted)) >= 150
    assert flagged(corrupted) >= LEAST_CAUGHT
    assert flagged(faithful) <= MOST_ALTERED
