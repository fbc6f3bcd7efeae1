"""Fits the weights of the check's doubts: python -m benchmarks.training.doubts

It reads only the model-written cases in benchmarks/grounding_cases.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.grounding import CASES, corrupted, evidence_of, read_cases
from prompts.brief import Brief
from service.grounding.check import reasons, statements, support_for
from service.grounding.doubts.doubt import Doubt
from service.grounding.sentences import sentences

WEIGHTS = Path(__file__).parents[2] / "service/grounding/doubts/weights.json"
# Each kind of doubt, and the kinds of error that it learns from.
ERRORS = {
    "unsupported": ("invented",),
    "affirmed": ("negation",),
    "denied": ("negation",),
    "done": ("status",),
    "unhedged": ("status", "hedge"),
    "direction": ("direction",),
    "attachment": ("swapped-number", "date"),
    "roles": ("roles",),
    "name": ("name",),
}
HEDGES = ("或将", "计划", "有望", "可能", "预计", "涉嫌", "拟", " plans to", " may", " could")
SHARE_ALTERED = 0.05
# Many of the written errors take their wrong name from the evidence, so that the fit is too meek
# about a name that is nowhere in it.
MARGINS = {"name": 2}
FOLDS = 5
# Below this, no doubt about a wrong brief has to do with its error.
UNRELATED = -3
CERTAIN = 100


@dataclass(frozen=True)
class Example:
    file: str
    faithful: list[Doubt]
    wrong: list[tuple[str, list[Doubt]]]
    """The kind of each error, and the doubts that it adds."""


def examples() -> Iterator[Example]:
    for file in sorted(CASES.glob("*.jsonl")):
        for case in read_cases(file):
            brief = Brief(**case["faithful"])
            usual = _doubts(case, brief)
            wrong = (
                (error["kind"], _doubts(case, corrupted(brief, error["old"], error["new"])))
                for error in (*case["errors"], *_without_hedges(brief))
            )
            added = [(kind, [d for d in doubts if d not in usual]) for kind, doubts in wrong]
            yield Example(file.stem, usual, added)


def _without_hedges(brief: Brief) -> Iterator[dict[str, str]]:
    """The written errors nearly all add a 已. A model may also just leave the 拟 out."""
    for sentence in (*sentences(brief.summary), *brief.points):
        if hedge := next((hedge for hedge in HEDGES if hedge in sentence), None):
            yield {"kind": "hedge", "old": sentence, "new": sentence.replace(hedge, "", 1)}


def _doubts(case: dict[str, Any], brief: Brief) -> list[Doubt]:
    today = date.fromisoformat(case["today"])
    support = support_for(brief, evidence_of(case), case["headlines"], today)
    return [d for part in statements(brief) for d in support.doubts(part, part in reasons(brief))]


def _rows(doubts: Sequence[Doubt], kind: str) -> list[list[float]]:
    return [list(map(float, doubt.measures.values())) for doubt in doubts if doubt.kind == kind]


def _fit(training: Sequence[Example], kind: str) -> LogisticRegression:
    """An error adds several doubts. Each round keeps the one that the last found likeliest."""
    sound = [row for example in training for row in _rows(example.faithful, kind)]
    errors = (doubts for e in training for error, doubts in e.wrong if error in ERRORS[kind])
    bags = [rows for doubts in errors if (rows := _rows(doubts, kind))]
    wrong = [row for bag in bags for row in bag]
    for _ in range(3):
        model = LogisticRegression(C=3, max_iter=1000)
        model.fit(sound + wrong, [0] * len(sound) + [1] * len(wrong))
        likeliest = (max(zip(model.decision_function(bag), bag, strict=True)) for bag in bags)
        wrong = [row for score, row in likeliest if score > UNRELATED]
    return model


def _score(models: dict[str, LogisticRegression], doubts: Sequence[Doubt]) -> float:
    scores = (
        CERTAIN
        if d.is_plain
        else models[d.kind].decision_function(_rows([d], d.kind))[0] + MARGINS.get(d.kind, 0)
        for d in doubts
    )
    return max(scores, default=-np.inf)


def _threshold(everything: Sequence[Example]) -> float:
    """One for all kinds, from cases that each fold's models have not seen."""
    faithful, wrong = [], []
    for fold in range(FOLDS):
        training = [example for at, example in enumerate(everything) if at % FOLDS != fold]
        models = {kind: _fit(training, kind) for kind in ERRORS}
        for example in (e for e in everything[fold::FOLDS] if e.file in ("news", "rough")):
            faithful.append(_score(models, example.faithful))
            wrong += [(kind, _score(models, doubts)) for kind, doubts in example.wrong]
    threshold = float(np.quantile(faithful, 1 - SHARE_ALTERED))
    caught = Counter(kind for kind, score in wrong if score > threshold)
    print(f"held out, at a threshold of {threshold:.2f}, the doubts alone stop:")
    for kind, count in sorted(Counter(kind for kind, _ in wrong).items()):
        print(f"  {kind:16}{caught[kind] / count:4.0%} of {count}")
    return threshold


def main() -> None:
    everything = list(examples())
    names = {d.kind: list(d.measures) for example in everything for d in example.faithful}
    with threadpool_limits(1):  # sums in a fixed order
        threshold = _threshold(everything)
        models = {kind: _fit(everything, kind) for kind in ERRORS}
    weights = {
        kind: {
            "threshold": round(threshold - MARGINS.get(kind, 0) - model.intercept_[0], 2),
            "weights": dict(zip(names[kind], model.coef_[0].round(2).tolist(), strict=True)),
        }
        for kind, model in models.items()
    }
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
