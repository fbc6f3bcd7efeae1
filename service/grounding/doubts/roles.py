"""Two parties that would fit the evidence better in each other's places."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from service.grounding.alignment import SAME, Alignment, closeness
from service.grounding.clauses import Clause
from service.grounding.doubts.doubt import Doubt
from service.grounding.words import Span, Word

# They weigh nothing as words, but they say who is who.
_PREPOSITIONS = {*"向对给把将从由被比应替为令让", "by", "to", "from", "against"}
_PASSIVE = re.compile("被|由|遭| by ")
_JOINED = re.compile("[和与同及、]| and ")
_NAME_TAGS = ("nr", "ns", "nt", "nz", "j", "x", "zg")
_PEOPLE = tuple("方某员人者师长客主司队院局部会府军手")
_MOST_PARTIES, _MOST_PLACES = 10, 6


@dataclass(frozen=True)
class _Party:
    word: Word
    places: list[tuple[Clause, Span]]


def swapped_roles(aligned: Alignment) -> Iterator[Doubt]:
    claim = aligned.claim
    words = [w for w in claim.words if not w.figure and (w.weight or w.text in _PREPOSITIONS)]
    for one, other in combinations(list(_parties(aligned))[:_MOST_PARTIES], 2):
        first, second = one.word, other.word
        between = [word for word in words if first.end <= word.start < second.start]
        if not between or first.keys == second.keys:
            continue
        # The words between the two say most about their roles.
        setting = {
            word: max(word.weight, 0.6)
            if word in between or word.tag[0] == "v"
            else word.weight / 2
            for word in words
            if word not in (first, second)
        }
        kept = [_fit(aligned, setting, party, party.word) for party in (one, other)]
        swapped = [_fit(aligned, setting, other, first), _fit(aligned, setting, one, second)]
        if (gain := sum(swapped) - sum(kept)) <= 0:
            continue
        same, turned = _order(aligned, between, one, other), _order(aligned, between, other, one)
        text = claim.sentence[first.end : second.start]
        opening = claim.sentence[max(claim.start, first.start - 2) : second.end]
        measures = {
            "gain": gain,
            "least_gain": min(swapped[0] - kept[0], swapped[1] - kept[1]),
            "lead": gain / (sum(swapped) + sum(kept) + 0.3),
            "same_order": same.closeness,
            "same_order_linked": same.linked,
            "has_same_order": same.closeness > 0,
            "turned": turned.closeness,
            "turned_linked": turned.linked,
            "changes_voice": bool(_PASSIVE.search(opening)) != bool(_PASSIVE.search(turned.text)),
            "are_joined": bool(_JOINED.search(text + turned.text)),
            "are_names": all(word.tag.startswith(_NAME_TAGS) for word in (first, second)),
            "people": sum(word.text.endswith(_PEOPLE) for word in (first, second)),
            "is_directed": bool(re.search("[向对给]", text)),
            "has_verb": any(word.tag[0] == "v" for word in between),
            "is_subject": not any(w.tag[0] == "v" for w in words if w.end <= first.start),
            "distance": 1 - closeness(claim.sentence, first.span, second.span),
        }
        is_excused = same.linked or measures["changes_voice"] or measures["are_joined"]
        # English has no tags here, and uses one verb both ways: "the wind closed the bridge".
        is_same_link = text == turned.text if text.isascii() else turned.linked > 0.7
        is_plain = is_same_link and measures["least_gain"] > 0.2 and not is_excused
        yield Doubt("roles", claim.sentence[first.start : second.end], measures, is_plain)


def _parties(aligned: Alignment) -> Iterator[_Party]:
    for word in aligned.words:
        if word.tag.startswith(("n", "eng", *_NAME_TAGS)):
            found = (
                (c, s) for c in aligned.fits for s, like in aligned.spans(word, c) if like >= SAME
            )
            if places := list(found)[:_MOST_PLACES]:
                yield _Party(word, places)


def _fit(aligned: Alignment, setting: dict[Word, float], party: _Party, slot: Word) -> float:
    """How far the evidence has, on each side of the party, what the claim has beside the slot."""

    def echoes(clause: Clause, place: Span) -> Iterator[float]:
        for word, weight in setting.items():
            found = (
                likeness * closeness(clause.sentence, place, span)
                for span, likeness in _sightings(aligned, word, clause)
                if (span < place) == (word.start < slot.start)
                and not place[0] <= span[0] < place[1]
            )
            near = closeness(aligned.claim.sentence, slot.span, word.span)
            yield weight * near * max(found, default=0)

    return max(sum(echoes(*found)) for found in party.places)


@dataclass(frozen=True)
class _Order:
    closeness: float
    text: str
    """What stands between the two, where they are closest."""
    linked: float
    """How well a word that links them in the claim does so there."""


def _order(aligned: Alignment, links: list[Word], first: _Party, second: _Party) -> _Order:
    """Where a sentence of the evidence names the two in this order."""
    closest, linked = (0.0, ""), 0.0
    for (clause, one), (later, other) in product(first.places, second.places):
        if clause.sentence is later.sentence and one < other:
            near = closeness(clause.sentence, one, other)
            closest = max(closest, (near, clause.sentence[one[1] : other[0]]))
            for link in links:
                weight = near**0.5 * (1 if link.tag[0] in "vp" else 0.6)
                for span, likeness in _sightings(aligned, link, clause):
                    linked = max(linked, weight * likeness * (one[1] <= span[0] < other[0]))
    return _Order(*closest, linked)


def _sightings(aligned: Alignment, word: Word, clause: Clause) -> list[tuple[Span, float]]:
    around = aligned.around(clause)
    if word.text in _PREPOSITIONS:
        return [(w.span, 1) for c in around for w in c.words if word.text in (w.text, w.text[0])]
    return list(aligned.spans(word, *around))
