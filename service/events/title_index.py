"""Recent events, indexed by the terms of their titles."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from itertools import chain
from math import log, sqrt
from operator import mul

from service.common.titles import TITLES_CACHED
from service.events.tokens import terms_of

# With these bounds a look-up costs the same however many titles there are.
_TERMS_LOOKED_UP = 16
_NEWEST_PER_TERM = 30
_SHORTLIST = 7
# Single characters survive rewording better than pairs of them.
_PAIR_WEIGHT = 0.25
# A word in letters says as much as two characters.
_WORD_WEIGHT = 2
# Without them, in a small memory, a term that three titles share would count as common.
_IMAGINED_EVENTS = 300
_RARITY_POWER = 1.5


class TitleIndex:
    """It outlives a pass, so that each one reads only the titles that changed."""

    def __init__(self) -> None:
        self.titles: dict[str, tuple[str, ...]] = {}
        self.events_with: dict[str, list[str]] = {}
        self.uses: Counter[str] = Counter()
        """The length of each of those lists, kept as each pass needs them all."""

    def update(self, titles: Mapping[str, tuple[str, ...]]) -> None:
        """Hold exactly these events."""
        for event in [event for event in self.titles if event not in titles]:
            self.put(event, ())
        for event, own in titles.items():
            if own != self.titles.get(event, ()):
                self.put(event, own)

    def put(self, event: str, titles: tuple[str, ...]) -> None:
        before, after = _terms(self.titles.pop(event, ())), _terms(titles)
        for term in after - before:
            self.events_with.setdefault(term, []).append(event)
            self.uses[term] += 1
        for term in before - after:
            self.events_with[term].remove(event)
            self.uses[term] -= 1
            if not self.events_with[term]:
                del self.events_with[term], self.uses[term]
        if titles:
            self.titles[event] = titles


@dataclass(frozen=True, slots=True)
class Vector:
    weights: Mapping[str, float]
    """Of a title's terms."""
    total: float

    def shared(self, other: "Vector") -> list[str]:
        return list(filter(other.weights.__contains__, self.weights))

    def weight_of(self, terms: Iterable[str]) -> float:
        return sum(map(self.weights.__getitem__, terms))

    def cosine(self, other: "Vector") -> float:
        """From 0 to 1."""
        shared = self.weight_of(self.shared(other))
        return shared and shared / sqrt(self.total * other.total)


class Search:
    """One pass's use of the index, where a term weighs by its rarity when the pass began.

    A term counts once for an event, so the name of a big story does not become a common term.
    """

    def __init__(self, index: TitleIndex, arriving: Collection[str]) -> None:
        known = set(chain.from_iterable(index.titles.values()))
        unknown = set(arriving) - known
        self.size = len(known) + len(unknown)
        self._index = index
        self._uses = index.uses.copy()
        self._uses.update(chain.from_iterable(map(terms_of, unknown)))
        events = len(index.titles) + len(unknown) + _IMAGINED_EVENTS
        # By the number of uses. The two titles being compared do not make a term common.
        self._rarity = {
            uses: log(events / max(uses - 1, 1)) ** _RARITY_POWER
            for uses in {0, *self._uses.values()}
        }
        self._vectors: dict[str, Vector] = {}

    def vector(self, title: str) -> Vector:
        if title not in self._vectors:
            terms = terms_of(title)
            rarities = map(self._rarity.__getitem__, map(self._uses.__getitem__, terms))
            weights = dict(zip(terms, map(mul, _kinds(title), rarities), strict=True))
            self._vectors[title] = Vector(weights, sum(weights.values()))
        return self._vectors[title]

    def shortlist(self, title: str) -> list[str]:
        """The events that share the most of its rare terms."""
        weights, events_with = self.vector(title).weights, self._index.events_with
        known = sorted(filter(events_with.__contains__, weights), key=lambda t: len(events_with[t]))
        shared: defaultdict[str, float] = defaultdict(float)
        for term in known[:_TERMS_LOOKED_UP]:
            weight = weights[term]
            for event in events_with[term][-_NEWEST_PER_TERM:]:
                shared[event] += weight
        return nlargest(_SHORTLIST, shared, key=shared.__getitem__)


@lru_cache(TITLES_CACHED)
def _kinds(title: str) -> tuple[float, ...]:
    """What each of its terms weighs, rare or not."""
    return tuple(
        _PAIR_WEIGHT if " " in term else _WORD_WEIGHT if term.isascii() and term.isalpha() else 1
        for term in terms_of(title)
    )


def _terms(titles: Iterable[str]) -> set[str]:
    return set().union(*map(terms_of, titles))
