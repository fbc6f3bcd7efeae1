"""Trains the classifier of titles."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier

from benchmarks.headlines import WEIBO, Row, Window, labelled_titles, table
from service.editorial.classifier import (
    BUCKETS,
    CATEGORIES,
    CONTEXT_WEIGHT,
    FORMS,
    features,
    site_feature,
)

SEED = 1
# The step that matters most is the one from a curiosity to news.
TARGETS = {"0": 0, "1": 0.6, "2": 2, "3": 3.2}
SCORED_DAYS = ("2025-10-27", "2025-11-17")
SHARE_WITHOUT_SITE = 0.3
RAREST_LABEL = 300
TOPIC_WEIGHT = 0.1


def train(folder: Path, windows: Sequence[Window], leave_out: str = "") -> bytes:
    """The weights' file. `leave_out` is a month, such as 2026-03, for a model to tune with."""

    def kept(rows: Sequence[Row], key: str = "date") -> list[Row]:
        return [row for row in rows if not (leave_out and row[key].startswith(leave_out))]

    full = kept(table(folder / "headlines/train.tsv") + labelled_titles(folder))
    own = kept([row for window in windows for row in window.labels.values()], "window")
    known = {row["title"] for row in full}
    rows = full + [row for row in own if row["title"] not in known]
    weibo = kept(table(folder / WEIBO))
    topics = _topics([row for row in weibo if not SCORED_DAYS[0] <= row["date"] <= SCORED_DAYS[1]])

    titles = _matrix(rows)
    topics *= TOPIC_WEIGHT / (titles @ topics).std(axis=0)
    values = np.array([TARGETS[row["value"]] for row in rows])
    heads = [
        _fit(Ridge(1.2, solver="lsqr"), titles, topics, values, _emphasis(titles, values >= 2)),
        _fit(_logistic(), titles, topics, [FORMS.index(row["form"]) for row in rows]),
        _fit(
            _logistic(),
            titles[: len(full)],
            topics,
            [CATEGORIES.index(row["category"]) for row in full],
        ),
    ]
    weights, biases = (np.hstack(part) for part in zip(*heads, strict=True))
    scales = np.abs(weights).max(axis=0) / 127
    header = {"biases": biases.round(6).tolist(), "scales": scales.round(8).tolist()}
    return f"{json.dumps(header)}\n".encode() + np.rint(weights / scales).astype("i1").tobytes()


def _logistic() -> LogisticRegression:
    return LogisticRegression(C=20, solver="newton-cg", tol=1e-5)


def _matrix(rows: Sequence[Row]) -> sparse.csr_matrix:
    """Some titles lose their site, as a feed's have none."""
    chance, buckets, weights, ends = random.Random(SEED), [], [], [0]
    for row in rows:
        site = row.get("source", "").partition("-")[0] * (chance.random() > SHARE_WITHOUT_SITE)
        runs, length = features(row["title"])
        buckets += [*sorted(runs), length, site_feature(site)]
        weights += [len(runs) ** -0.5] * len(runs) + [CONTEXT_WEIGHT] * 2
        ends.append(len(buckets))
    matrix = sparse.csr_matrix((weights, buckets, ends), shape=(len(rows), BUCKETS))
    matrix.sum_duplicates()
    return matrix


def _topics(rows: Sequence[Row]) -> np.ndarray:
    """Weights for Weibo's own categories, whose many titles know far more names than ours."""
    counts = Counter(row["label"] for row in rows)
    labels = [row["label"] if counts[row["label"]] >= RAREST_LABEL else "" for row in rows]
    model = SGDClassifier("modified_huber", alpha=1e-5, max_iter=6, tol=None, random_state=SEED)
    return model.fit(_matrix(rows), labels).coef_.T


def _emphasis(titles: sparse.csr_matrix, is_news: np.ndarray) -> np.ndarray:
    """More for a feature that is lopsided between news and the rest (Wang and Manning, 2012)."""
    news, rest = ((titles[side] > 0).sum(axis=0).A1 + 1 for side in (is_news, ~is_news))
    return 0.5 + np.abs(np.log(news / news.sum() / (rest / rest.sum()))) / 2


def _fit(model, titles, topics, labels, emphasis=None) -> tuple[np.ndarray, np.ndarray]:
    """On the titles' features and their topics. Topics are linear too, so they fold back in."""
    emphasis = np.ones(BUCKETS) if emphasis is None else emphasis
    model.fit(sparse.hstack([titles @ sparse.diags(emphasis), titles @ topics]).tocsr(), labels)
    weights = np.atleast_2d(model.coef_).T
    folded = weights[:BUCKETS] * emphasis[:, None] + topics @ weights[BUCKETS:]
    return folded, np.atleast_1d(model.intercept_)
