"""Finds the earlier events that a title may tell of, and says how surely.

The figures here are from the tuning day: see docs/contributing/measurements.md.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean

from service.common.titles import has_chinese, is_bare
from service.events.conflicts import Conflict, conflict
from service.events.developments import without_tolls
from service.events.title_index import TitleIndex
from service.events.tokens import terms_of
from service.store.events import Event, Mention

MEMORY_SECONDS = 48 * 3600
# From 0.23 to 0.28, repeats rose from 5.0% to 6.7%, and untold events fell from 6.2% to 2.1%.
_SAME_FROM = 0.26
# A few titles cannot tell a rare term from an everyday one, so more must be shared.
_SAME_FROM_WHEN_FEW = 0.45
_ENOUGH_TITLES = 100
# Not measured: there are no labels for feeds or for English. A subscriber would miss the entry.
_SAME_FROM_IN_FEEDS = 0.42
# As a share of the threshold. At 0.45 a big story was missed, as it resembled too many posts.
_RESEMBLES_FROM = 0.6
# Under one link, titles with less in common are two stories on a page that is reused.
_REUSED_LINK_BELOW = 0.1
# Against drift: the nearest title counts most, but so do the others, and the first must agree.
# Neither moved a figure on the tuning day; they bound the worst case.
_SHARE_OF_MEAN = 0.3
_LEAST_WITH_FIRST = 0.05
# Without either one, twice as many events were swallowed, for 0.4 points fewer repeats.
_LOSS_PER_DAY = 0.3
_SAME_LIST = 0.85
_TITLES_COMPARED = 12


@dataclass(frozen=True)
class Candidate:
    event: str
    title: str
    """The event's nearest."""
    score: float
    resembles: bool = False
    is_same: bool = False


class Matcher:
    """`events` may grow, as long as each new mention is `add`ed.

    `known_terms` carries the work of reading titles from one pass to the next.
    """

    def __init__(
        self,
        events: Mapping[str, Event],
        arriving: Collection[str],
        known_terms: dict[str, tuple[str, ...]],
        now: float,
    ) -> None:
        mentions = [(event.id, m) for event in events.values() for m in event.mentions]
        groups = [event.titles for event in events.values()]
        groups += ([title] for title in set(arriving).difference(*groups))
        titles = chain.from_iterable(groups)
        terms = {title: known_terms.get(title) or terms_of(title) for title in titles}
        known_terms.clear()
        known_terms.update(terms)
        self._events, self._now, self._index = events, now, TitleIndex(terms, groups, arriving)
        self._owners: dict[str, list[str]] = {}
        for event_id, mention in mentions:
            self.add(event_id, mention)

    def add(self, event_id: str, mention: Mention) -> None:
        if self._is_comparable(mention):
            if mention.title not in self._owners:
                self._index.add(mention.title)
            self._owners.setdefault(mention.title, []).append(event_id)

    def candidates(self, mention: Mention) -> list[Candidate]:
        """The best first."""
        if not self._is_comparable(mention):
            return []
        shortlist = self._index.shortlist(mention.title)
        ids = dict.fromkeys(owner for title in shortlist for owner in self._owners[title][-3:])
        found = (
            self._compare(mention, event)
            for event in map(self._events.__getitem__, ids)
            if not (mention.subscription and mention.source in event.sources)
        )
        return sorted(found, key=lambda candidate: -candidate.score)

    def is_other_story(self, mention: Mention, event: Event, strictly: bool) -> bool:
        """For a title that came under a link of the event's."""
        likeness = {m.title: self._index.similarity(mention.title, m.title) for m in event.mentions}
        nearest = max(likeness, key=likeness.__getitem__)
        clash = _conflict(mention.title, nearest, same_list=strictly)
        if strictly:
            return bool(clash) or likeness[nearest] < _SAME_FROM_IN_FEEDS
        return clash is Conflict.DATES or likeness[nearest] < _REUSED_LINK_BELOW

    def _is_comparable(self, mention: Mention) -> bool:
        is_old = self._now - (mention.published or self._now) > MEMORY_SECONDS
        return not (mention.subscription and (is_old or is_bare(mention.title)))

    def _compare(self, mention: Mention, event: Event) -> Candidate:
        members = (event.lead, *event.mentions[1:][-_TITLES_COMPARED:])
        likeness = {m.title: self._index.similarity(mention.title, m.title) for m in members}
        nearest = max(members, key=lambda member: likeness[member.title])
        same_list = nearest.source == mention.source
        days = min(self._now - event.last_grown, MEMORY_SECONDS) / 86_400
        score = (1 - _SHARE_OF_MEAN) * likeness[nearest.title]
        score += _SHARE_OF_MEAN * fmean(likeness.values())
        score *= (1 - _LOSS_PER_DAY * days) * (_SAME_LIST if same_list else 1)
        threshold = self._threshold(mention, nearest)
        unlike = Candidate(event.id, nearest.title, score)
        if (
            score < _RESEMBLES_FROM * threshold
            or not self._share_a_word(mention.title, nearest.title)
            or _conflict(mention.title, nearest.title, same_list)
        ):
            return unlike
        if score < threshold or likeness[event.lead.title] < _LEAST_WITH_FIRST:
            return replace(unlike, resembles=True)
        # A vague title must not bridge two that disagree.
        if any(_conflict(mention.title, title) not in (None, Conflict.NAMES) for title in likeness):
            return unlike
        return replace(unlike, resembles=True, is_same=True)

    def _threshold(self, *pair: Mention) -> float:
        if any(m.subscription or not has_chinese(m.title) for m in pair):
            return _SAME_FROM_IN_FEEDS
        doubt = max(0, 1 - len(self._index) / _ENOUGH_TITLES)
        return _SAME_FROM + doubt * (_SAME_FROM_WHEN_FEW - _SAME_FROM)

    def _share_a_word(self, one: str, other: str) -> bool:
        """Scattered characters are not enough, nor is one name."""
        shared = self._index.shared_terms(one, other)
        return len(shared) >= 3 and any(" " in term or term.isascii() for term in shared)


def _conflict(one: str, other: str, same_list: bool = False) -> Conflict | None:
    return conflict(without_tolls(one), without_tolls(other), same_list)
