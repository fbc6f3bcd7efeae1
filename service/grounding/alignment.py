"""Finds the clauses of the evidence that a clause of a brief was written from."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import takewhile

from service.common.titles import has_chinese
from service.grounding.clauses import Clause
from service.grounding.words import Span, Word

SAME = 0.8
"""The likeness of two words with one sense. Only the word itself has more."""
_BY_CHARACTERS = 0.5
# What a word counts for when it stands in a neighbouring clause, as a subject often does.
_NEIGHBOUR = 0.35
_NEIGHBOURS = 3
_CLAUSES_KEPT = 24
_OUT_OF_REACH = 300
_OTHER_SIDE = 0.7
_BARRIER = re.compile(r"[,;](?!\d)|[、和及]| and ")

Places = dict[int, float]
"""Where in a sentence something like a word stands, and how like it that is."""


class Alignment:
    def __init__(self, claim: Clause, evidence: Sequence[Clause]) -> None:
        self.claim = claim
        self.words = [word for word in claim.words if word.weight]
        # Most clauses share nothing with most words, which one test of sets shows quickly.
        clues = {word: {*word.keys, word.sense, *word.text} for word in self.words}
        self._places = {
            clause: {
                word: places
                for word in self.words
                if not clause.index.keys().isdisjoint(clues[word])
                and (places := _places(word, clause))
            }
            for clause in evidence
        }
        self._around = {
            clause: [
                other
                for other in evidence[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
                if other.sentence is clause.sentence
            ]
            for at, clause in enumerate(evidence)
        }
        scores = dict(self._scores())
        self.strength = max(scores.values(), default=0)
        """About how many telling words the best clause shares with the claim."""
        best = sorted(filter(scores.get, scores), key=scores.__getitem__, reverse=True)
        self.fits = {clause: scores[clause] / self.strength for clause in best[:_CLAUSES_KEPT]}
        """The best first, at 1."""

    @property
    def best(self) -> Clause:
        return next(iter(self.fits))

    @cached_property
    def nearby(self) -> list[tuple[Clause, Word]]:
        """The words of the clauses that fit, and of their neighbours."""
        clauses = dict.fromkeys(other for clause in self.fits for other in self._around[clause])
        return [(clause, word) for clause in clauses for word in clause.words]

    def fit_of(self, key: str) -> float:
        return self.best_fit(lambda clause: key in clause.index)

    def cover(self, clause: Clause) -> float:
        """The share of the claim that the clause holds."""
        found = self._places[clause].items()
        shared = sum(word.weight * max(places.values()) for word, places in found)
        return shared / (sum(word.weight for word in self.words) + 0.2)

    def best_fit(self, is_such: Callable[[Clause], object]) -> float:
        return next((fit for clause, fit in self.fits.items() if is_such(clause)), 0)

    def likeness(self, word: Word) -> float:
        """To anything in the evidence."""
        return max((max(p[word].values()) for p in self._places.values() if word in p), default=0)

    def support(self, word: Word, hidden: Callable[[Clause], list[Span]] = lambda _: []) -> float:
        """Its likeness to a word of a clause that fits, outside that clause's hidden spans."""
        return max(
            (
                likeness * fit
                for clause, fit in self.fits.items()
                for at, likeness in self._places[clause].get(word, {}).items()
                if not any(start <= at < end for start, end in hidden(clause))
            ),
            default=0,
        )

    def around(self, clause: Clause) -> list[Clause]:
        """It and its neighbours in its sentence."""
        return self._around[clause]

    def spans(self, word: Word, *clauses: Clause) -> Iterator[tuple[Span, float]]:
        for clause in clauses:
            for at, likeness in self._places[clause].get(word, {}).items():
                yield (at, at + len(word.text)), likeness

    def beside(self, words: Iterable[Word], place: Span, side: int, *clauses: Clause) -> float:
        """How close any of these words of the claim stands before (-1) or after (1) a place."""
        found = (
            likeness * closeness(clauses[0].sentence, place, span) ** 2
            for word in words
            for span, likeness in self.spans(word, *clauses)
            if (span[0] - place[0]) * side > 0
        )
        return max(found, default=0)

    def affinity(self, slot: Word, clause: Clause, filler: Span) -> float:
        """How far the words around a place in the evidence are those around a word of the claim."""
        shared, total = 0.0, 0.3
        for word in self.words:
            if word is not slot and not (word.figure and slot.figure):
                weight = word.weight * closeness(self.claim.sentence, slot.span, word.span)
                echoes = (
                    likeness
                    * closeness(clause.sentence, filler, span)
                    * (1 if (span < filler) == (word.start < slot.start) else _OTHER_SIDE)
                    for span, likeness in self.spans(word, *self._around[clause])
                    if not filler[0] <= span[0] < filler[1]
                )
                shared, total = shared + weight * max(echoes, default=0), total + weight
        return shared / total

    def _scores(self) -> Iterator[tuple[Clause, float]]:
        likeness = {
            clause: {word: max(places.values()) for word, places in found.items()}
            for clause, found in self._places.items()
        }
        # A word that the evidence keeps repeating says little about where to look.
        often = Counter(w for found in likeness.values() for w in found if found[w] >= SAME)
        weights = {word: word.weight / max(1, often[word]) ** 0.5 for word in self.words}
        for clause, own in likeness.items():
            score = 0.0
            for word, weight in weights.items() if own else ():
                near = max(likeness[other].get(word, 0) for other in self._around[clause])
                score += weight * (_NEIGHBOUR * near + (1 - _NEIGHBOUR) * own.get(word, 0))
            yield clause, score


def closeness(sentence: str, one: Span, other: Span) -> float:
    """1 for neighbours, and less with each character, figure and comma between them."""
    start, end = min(one[1], other[1]), max(one[0], other[0])
    return _closeness(sentence[start:end]) if end - start < _OUT_OF_REACH else 0


def shared_run(one: Iterable[str], other: Iterable[str]) -> float:
    """How far two texts go on letter for letter, within a clause: 1 for six Chinese characters."""
    pairs = takewhile(
        lambda pair: pair[0] == pair[1] and pair[0] not in ",。;", zip(one, other, strict=False)
    )
    return min(1, sum(1 if char.isascii() else 3 for char, _ in pairs) / 18)


@lru_cache(4096)
def _closeness(between: str) -> float:
    barriers = len(_BARRIER.findall(between)) + len(re.findall(r"\d[\d.]*", between)) / 2
    return math.pow(0.55, barriers) / (1 + len(between) / (30 if between.isascii() else 10))


def _places(word: Word, clause: Clause) -> Places:
    index = clause.index
    places = dict.fromkeys(index.get(word.sense, ()), SAME)
    if found := [index[key] for key in word.keys if key in index]:
        likeness = len(found) / len(word.keys) * (1 if len(word.text) > 1 else SAME)
        places |= {at: max(likeness, places.get(at, 0)) for at in min(found)}
    if places or word.figure or not has_chinese(word.text):
        return places
    # Synonyms often share a character: 道歉 and 致歉.
    found = [index[char] for char in word.text if char in index]
    likeness = _BY_CHARACTERS * min(1, 1.5 * len(found) / len(word.text))
    return {at: likeness for starts in found for at in starts}
