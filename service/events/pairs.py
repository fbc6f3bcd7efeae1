"""How likely a Chinese title is to tell an earlier event again, or to go on with its story.

A small network on measures of what the two share. `python -m benchmarks.training` makes its
weights, and must be run after any change to `measures`.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import log1p, tanh
from operator import mul

from service.editorial.classifier import Rating, rate
from service.events.developments import is_reaction
from service.events.title_index import Search
from service.store.events import Event, Mention

_UNRATED = Rating(1, 0.5, False, ())
_LONGEST_GAP_HOURS = 96


@dataclass(frozen=True)
class Comparison:
    """A new title beside an event."""

    event: Event
    members: Sequence[Mention]
    """Its first, then its latest."""
    cosines: Sequence[float]
    """With each member."""
    closest: float

    @property
    def nearest(self) -> Mention:
        return self.members[self.cosines.index(self.closest)]


def measures(
    mention: Mention, pair: Comparison, rivals: Sequence[Comparison], search: Search
) -> list[float]:
    """`rivals` are all the events that it was compared with, the closest first."""
    event, nearest = pair.event, pair.nearest
    new, old = search.vector(mention.title), search.vector(nearest.title)
    shared = new.shared(old)
    weight, runs = new.weight_of(shared), sum(" " in term for term in shared)
    told = {term for member in pair.members for term in new.shared(search.vector(member.title))}
    untold = [term for term in new.weights if term not in told]
    ours, theirs = rate(mention.title) or _UNRATED, rate(nearest.title) or _UNRATED
    others = [rival.closest for rival in rivals if rival is not pair]

    def hours_since(moment: float) -> float:
        return log1p(min(max(mention.first_seen - moment, 0) / 3600, _LONGEST_GAP_HOURS))

    return [
        pair.closest,
        pair.cosines[0],
        sum(pair.cosines) / len(pair.cosines),
        max(others, default=0),
        sum(others[:4]),
        weight / new.total,
        weight / old.total,
        1 - new.weight_of(untold) / new.total,
        log1p(runs),
        log1p(len(shared) - runs),
        2 * runs / min(len(new.weights), len(old.weights)),
        max(map(new.weights.__getitem__, shared)) / max(new.weights.values()),
        any(len(term) > 1 and term.isdigit() for term in shared),
        any(map(str.isdigit, untold)),
        next(iter(new.weights)) in old.weights,
        next(iter(old.weights)) in new.weights,
        log1p(len(new.weights)),
        log1p(len(old.weights)),
        log1p(len(pair.members)),
        hours_since(event.last_grown),
        hours_since(event.first_seen),
        nearest.source == mention.source,
        mention.source in event.sources,
        min(ours.value, theirs.value),
        max(ours.value, theirs.value),
        ours.plainness,
        theirs.plainness,
        sum(map(mul, ours.categories, theirs.categories)),
        is_reaction(mention.title) != is_reaction(nearest.title),
    ]


def chances(inputs: Sequence[float]) -> tuple[float, float]:
    """That it is the same event, and that it is at least the same story."""
    hidden_layer, output_layer = _layers()
    hidden = [max(bias + sum(map(mul, row, inputs)), 0) for bias, row in hidden_layer]
    same, story = ((1 + tanh((b + sum(map(mul, row, hidden))) / 2)) / 2 for b, row in output_layer)
    return same, max(same, story)


@cache
def _layers() -> list[list[tuple[float, list[float]]]]:
    """Each unit's bias and weights."""
    return list(json.loads((files("service.events") / "pairs.json").read_bytes()))
