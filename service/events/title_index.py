"""Recent titles, indexed by their terms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import chain
from math import log, sqrt

# With these bounds a look-up costs the same however many titles there are.
_TERMS_LOOKED_UP = 16
_NEWEST_PER_TERM = 30
_SHORTLIST = 20
# Single characters survive rewording better than pairs: on the tuning day, at the same number
# of untold events, pairs alone gave more repeats, and any weight from 0.1 to 0.5 did alike.
_PAIR_WEIGHT = 0.25
# A word in letters says as much as two characters.
_WORD_WEIGHT = 2
# Without them, in a small memory, a term that three titles share would count as common.
_IMAGINED_TITLES = 300
# With 1, repeats on the tuning day were half a point higher at the same number of untold events.
_RARITY_POWER = 1.5


class TitleIndex:
    """`groups` of titles tell which terms are rare; only titles that are `add`ed are found.

    A term counts once for a group, so the name of a big story does not become a common term.
    """

    def __init__(
        self,
        terms: Mapping[str, Sequence[str]],
        groups: Sequence[Iterable[str]],
        sought: Iterable[str],
    ) -> None:
        self._terms = terms
        self._uses = Counter(
            chain.from_iterable(set().union(*map(terms.__getitem__, group)) for group in groups)
        )
        # Only the terms of the titles that will be sought, which are few of them all.
        self._titles_with: dict[str, list[str]] = {t: [] for title in sought for t in terms[title]}
        self._lengths: dict[str, float] = {}
        # By the number of uses. The two titles being compared do not make a term common.
        self._rarity: dict[int, float] = {
            uses: log((len(groups) + _IMAGINED_TITLES) / max(uses - 1, 1)) ** _RARITY_POWER
            for uses in set(self._uses.values())
        }

    def __len__(self) -> int:
        return len(self._terms)

    def add(self, title: str) -> None:
        for term in filter(self._titles_with.__contains__, self._terms[title]):
            self._titles_with[term].append(title)

    def shortlist(self, title: str) -> list[str]:
        """The titles that share the most of its rare terms."""
        known = (term for term in self._terms[title] if self._titles_with[term])
        shared: defaultdict[str, float] = defaultdict(float)
        for term in sorted(known, key=self._uses.__getitem__)[:_TERMS_LOOKED_UP]:
            weight = self._weight(term)
            for other in self._titles_with[term][-_NEWEST_PER_TERM:]:
                shared[other] += weight
        return nlargest(_SHORTLIST, shared, key=shared.__getitem__)

    def similarity(self, one: str, other: str) -> float:
        """The cosine of their terms, weighted by rarity: from 0 to 1."""
        shared = sum(map(self._weight, self.shared_terms(one, other)))
        return shared and shared / (self._length(one) * self._length(other))

    def shared_terms(self, one: str, other: str) -> list[str]:
        others = set(self._terms[other])
        return [term for term in self._terms[one] if term in others]

    def _weight(self, term: str) -> float:
        is_word = term.isascii() and term.isalpha()
        kind = _PAIR_WEIGHT if " " in term else _WORD_WEIGHT if is_word else 1
        return kind * self._rarity[self._uses[term]]

    def _length(self, title: str) -> float:
        if title not in self._lengths:
            self._lengths[title] = sqrt(sum(map(self._weight, self._terms[title])))
        return self._lengths[title]
