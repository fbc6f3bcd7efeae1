from dataclasses import replace

import pytest

from service.common.reasons import Explanation, Reason, about, explained, joined
from service.stages.select.score import Score

SCORE = Score({"weibo #2": 0.92, "climb": 0.04}, {"freshness": 0.98})


def below(score):
    template = "{score} is below {floor:g} (min_score)"
    return Reason("min_score", template, score=score.reason, floor=1.25)


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({}, "it is not hot enough yet"),
        ({"factors": {"teaser": 0.6, "news value": 0.2}}, "it has too little news value"),
        ({"factors": {"like an earlier post": 0.05}}, "it is too like an earlier post"),
        ({"factors": {"like an earlier post": 0.05}, "earlier": "地铁开通"}, "post “地铁开通”"),
    ],
)
def test_a_low_score_is_told_by_what_costs_it_most(changes, sentence):
    reason = below(replace(SCORE, **changes))
    told = explained(reason)
    assert sentence in told.sentence
    assert not any(map(str.isdigit, told.sentence))
    assert "lower the channel's `min_score`" in told.next_step
    assert told.arithmetic == (str(reason),)


def test_arithmetic_and_fixes_are_lifted_from_any_depth():
    merged = Reason("similar", "{how} (score {n:.2f})", how="the same link", n=0.5)
    fault = about("x", Reason("full", "{disk} is full", "empty {disk}", disk="D"))
    assert explained(joined((SCORE.reason, merged, fault, fault, SCORE.basis))) == Explanation(
        "it was seen on weibo #2; the same link; x: D is full; x: D is full",
        "empty D",
        (str(SCORE.reason), "similarity 0.50", str(SCORE.basis)),
    )


def test_a_reason_of_format_1_is_its_own_sentence():
    assert explained("score {0.9} is below 1", "zh") == Explanation(
        "score {0.9} is below 1", "", ()
    )
