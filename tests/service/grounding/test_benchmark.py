"""The regression gates: the cases, scored as benchmarks/grounding.py scores them."""

from benchmarks.grounding import CASES, altered, outcomes, stopped


def test_wrong_figures_dates_names_and_links_are_stopped():
    found = list(outcomes(CASES / "figures.jsonl"))
    assert len(found) > 300
    assert altered(found) <= 0.06
    assert stopped(found) >= 0.87


def test_briefs_on_real_evidence(real_data):
    """It holds today's figures, which miss the benchmark's targets."""
    found = list(outcomes(real_data / "briefs/cases.jsonl"))
    assert altered(found) <= 0.14
    assert stopped(found) >= 0.52
