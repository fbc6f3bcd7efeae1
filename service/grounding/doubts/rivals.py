"""A direction or a figure in a place where the evidence has its opposite, or another."""

import re
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import takewhile

from service.grounding.alignment import Alignment, shared_run
from service.grounding.clauses import Clause
from service.grounding.doubts.doubt import Doubt
from service.grounding.numbers import supports
from service.grounding.quantities import Quantity
from service.grounding.senses import opposite
from service.grounding.stances import DENIED
from service.grounding.words import Word

Found = Sequence[tuple[Clause, Word]]

_MOST_WEIGHED = 8
_TWO_CHARACTERS = 0.3
_FORMER = re.compile(r"(?:[由从自]|原[为来价定本]?|此前[为的]?|from )[^,\d]{0,4}$")
_LOOKING_BACK = re.compile("原|此前|曾|previous|earlier")
_BECOMING = re.compile("[^,、]{0,8}[至到为成]|.{0,12} to ")


def reversed_direction(aligned: Alignment, is_translated: bool) -> Iterator[Doubt]:
    claim = aligned.claim
    for word in (word for word in claim.words if opposite(word.sense)):
        other = opposite(word.sense)
        if not (rivals := [(c, w) for c, w in aligned.nearby if w.sense == other]):
            continue
        own = [(clause, w) for clause, w in aligned.nearby if w.sense == word.sense]
        turned = (c for c, _ in rivals if word.sense not in c.index)
        figures = [w for w in aligned.words if w.figure]
        measures = _rivalry(aligned, word, own, rivals) | {
            "copy_fit": max(fit * (word.text in c.text) for c, fit in aligned.fits.items()),
            "is_copied": aligned.likeness(word) == 1,
            "shares_figure": any(any(aligned.spans(w, c)) for c in turned for w in figures),
            "is_alone": not own,
            "is_amount": word.sense[1:] == "0",
            "has_both": any(w.sense == other for w in claim.words),
            "denies": claim.hints(DENIED),
            "best_denies": aligned.best.hints(DENIED),
            "is_translated": is_translated,
        }
        yield Doubt(
            "direction", word.text, measures, _is_plain(measures) and not measures["copy_fit"]
        )


def misattached_figure(aligned: Alignment) -> Iterator[Doubt]:
    claim = aligned.claim
    said = [word.keys for word in aligned.words]
    for word in (word for word in aligned.words if word.figure):
        own = [(clause, w) for clause, w in aligned.nearby if _is_same_figure(w, word)]
        rivals = [f for f in aligned.nearby if _are_alike(f[1], word) and f not in own]
        if not (own and rivals):
            continue
        left_out = [(c, w) for c, w in rivals if w.keys not in said and w.text[-1] == word.text[-1]]
        against_those = _rivalry(aligned, word, own, left_out)
        is_current = not (_is_former(claim, word) or _LOOKING_BACK.search(claim.text))
        changes = (
            _BECOMING.fullmatch(clause.sentence, old.end, new.start)
            for clause, old in own
            for other, new in left_out
            if other is clause and old.start < new.start
        )
        measures = _rivalry(aligned, word, own, rivals) | {
            "left_out_lead": against_those["lead"],
            "left_out_fit": against_those["rival_fit"],
            "was_former": is_current and all(_is_former(*found) for found in own),
            "has_changed": is_current and any(changes),
            "is_said_twice": said.count(word.keys) > 1,
            "has_its_unit": any(w.text[-1] == word.text[-1] for _, w in own),
            "is_listed": any("分别" in clause.text for clause, _ in (*own, (claim, word))),
            "compares": bool(re.search("比|较| than ", claim.text)),
            "sightings": min(len(own), 3),
            "strength": min(aligned.strength, 2.5),
            "is_date": word.tag == "t",
        }
        is_plain = _is_plain(measures) and measures["rival_only"] > measures["own_only"] + 0.3
        yield Doubt("attachment", word.text, measures, is_plain)


def _is_plain(measures: dict[str, float]) -> bool:
    """A clause that fits best, or nearly, has a rival between the claim's very words."""
    return measures["rival_fit"] > 0.9 and measures["verbatim_lead"] >= _TWO_CHARACTERS


def _is_same_figure(fact: Word, claim: Word) -> bool:
    if isinstance(fact.figure, Quantity) and isinstance(claim.figure, Quantity):
        return fact.keys == claim.keys or supports(fact.figure, claim.figure)
    return fact.keys == claim.keys


def _rivalry(aligned: Alignment, word: Word, own: Found, rivals: Found) -> dict[str, float]:
    """Whether the word's setting in the claim is more like its rivals' or its own."""
    own, rivals = (_likeliest(aligned, word, found) for found in (own, rivals))
    ours, theirs = (_setting(aligned, word, found) for found in (own, rivals))
    has, other_has = (_shared(aligned, word, found) for found in (own, rivals))
    gaps = [w.weight * (other_has[w] - has[w]) for w in has]
    return {
        **{f"own_{name}": value for name, value in ours.items()},
        **{f"rival_{name}": value for name, value in theirs.items()},
        "own_only": min(2, -sum(gap for gap in gaps if gap < 0)),
        "rival_only": min(2, sum(gap for gap in gaps if gap > 0)),
        "verbatim_lead": max(0, theirs["verbatim"] - ours["verbatim"]),
        "lead": (theirs["near"] - ours["near"]) / (theirs["near"] + ours["near"] + 0.1),
    }


def _likeliest(aligned: Alignment, word: Word, found: Found) -> Found:
    """A table of figures has too many to weigh them all."""

    def promise(one: tuple[Clause, Word]) -> float:
        return aligned.fits.get(one[0], 0) + _verbatim(aligned.claim, word, *one)

    return nlargest(_MOST_WEIGHED, found, key=promise)


def _setting(aligned: Alignment, word: Word, found: Found) -> dict[str, float]:
    def beside(side: int) -> float:
        """By the claim's next two words on that side, as far as another figure."""
        words = [w for w in aligned.words if w.weight > 0.25 and (w.start - word.start) * side > 0]
        nearest = list(takewhile(lambda w: not w.figure, words[::side][:2]))
        return max((aligned.beside(nearest, w.span, side, c) for c, w in found), default=0)

    return {
        "fit": max((aligned.fits.get(clause, 0) for clause, _ in found), default=0),
        "near": max((aligned.affinity(word, clause, w.span) for clause, w in found), default=0),
        "verbatim": max((_verbatim(aligned.claim, word, *one) for one in found), default=0),
        "after": beside(1),
        "before": beside(-1),
    }


def _verbatim(claim: Clause, word: Word, clause: Clause, filler: Word) -> float:
    """How far the two stand between the very same letters."""
    ours, theirs = claim.sentence, clause.sentence
    before = shared_run(reversed(ours[: word.start]), reversed(theirs[: filler.start]))
    return before + shared_run(ours[word.end :], theirs[filler.end :])


def _shared(aligned: Alignment, word: Word, found: Found) -> dict[Word, float]:
    """The likeness of each other word of the claim to the best of these clauses."""
    best = sorted((clause for clause, _ in found), key=lambda c: -aligned.fits.get(c, 0))[:1]
    return {
        other: max((likeness for _, likeness in aligned.spans(other, *best)), default=0)
        for other in aligned.words
        if other is not word
    }


def _are_alike(one: Word, other: Word) -> bool:
    """Two counts, two measures of one kind, or two dates that are equally exact."""

    def sort(word: Word) -> str:
        if isinstance(word.figure, Quantity):
            return word.figure.unit.kind if word.figure.unit.size else "count"
        return min(word.keys).split()[0]

    return bool(one.figure and one.weight) and sort(one) == sort(other)


def _is_former(clause: Clause, word: Word) -> bool:
    return _FORMER.search(clause.sentence, clause.start, word.start) is not None
