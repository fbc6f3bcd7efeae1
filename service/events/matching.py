"""Finds the earlier events that a title may tell of, and says how surely.

docs/contributing/models.md says how the thresholds were chosen.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import IntEnum
from math import inf

from service.common.titles import is_bare
from service.editorial.classifier import rate
from service.events.conflicts import Conflict, conflict
from service.events.developments import without_tolls
from service.events.pairs import Comparison, chances, measures
from service.events.title_index import Search, TitleIndex
from service.store.events import Event, Mention

MEMORY_SECONDS = 48 * 3600
POST_MEMORY_SECONDS = 7 * 86_400
_TITLES_COMPARED = 12
_EVENTS_JUDGED = 5
_JUDGED_FROM = 0.08
# Against drift, however near another of the event's titles is.
_LEAST_WITH_FIRST = 0.03
# Under one link, titles with less in common are two stories on a page that is reused.
_REUSED_LINK_BELOW = 0.1

# The trained scorer's chances.
_SURE_FROM = 0.8
_SAME_FROM = 0.25
_ECHO_FROM = 0.08
_DOUBTFUL_FROM = 0.04
_STORY_FROM = 0.3

# It has seen no feeds, no English, and no memory too small to tell a rare term from an everyday
# one. There the cosine decides, strictly: a subscriber would miss an entry that is merged away.
_ENOUGH_TITLES = 100
_SAME_COSINE = 0.42
_ECHO_COSINE = 0.26
_DOUBTFUL_COSINE = 0.115
_LOSS_IN_A_DAY = 0.3
_SAME_LIST = 0.85


class Likeness(IntEnum):
    NONE = 0
    STORY = 1
    ECHO = 2
    """It may be the same news."""
    SAME = 3


@dataclass(frozen=True)
class Candidate:
    event: str
    title: str
    """The event's nearest."""
    similarity: float
    score: float
    likeness: Likeness
    is_doubtful: bool
    """Worth a language model's verdict."""


class Matcher:
    """`events` may change, as long as each one that does is `add`ed."""

    def __init__(
        self, events: Mapping[str, Event], arriving: Collection[str], index: TitleIndex, now: float
    ) -> None:
        self._events, self._index, self._now = events, index, now
        index.update({event.id: self._titles(event) for event in events.values()})
        self.search = Search(index, arriving)

    def add(self, event: Event) -> None:
        self._index.put(event.id, self._titles(event))

    def candidates(self, mention: Mention) -> list[Candidate]:
        """The best first."""
        rivals = self.comparisons(mention)
        found = (self._judge(mention, pair, rivals) for pair in rivals)
        return sorted(found, key=lambda candidate: -candidate.score)

    def comparisons(self, mention: Mention) -> list[Comparison]:
        """With the few events that are worth judging, the closest first."""
        if not self._is_comparable(mention) or _is_roundup(mention):
            return []
        found = (
            self._compare(mention, event)
            for event in map(self._events.__getitem__, self.search.shortlist(mention.title))
            if not (mention.subscription and mention.source in event.sources)
        )
        near = (p for p in found if p.closest >= _JUDGED_FROM and not _is_roundup(p.nearest))
        return sorted(near, key=lambda pair: -pair.closest)[:_EVENTS_JUDGED]

    def is_other_story(self, mention: Mention, event: Event) -> bool:
        """For a title that came under a link of the event's."""
        pair = self._compare(mention, event)
        clash = _conflict(mention.title, pair.nearest.title)
        return clash is Conflict.DATES or pair.closest < _REUSED_LINK_BELOW

    def _titles(self, event: Event) -> tuple[str, ...]:
        return tuple([m.title for m in event.mentions if self._is_comparable(m)])

    def _is_comparable(self, mention: Mention) -> bool:
        if not mention.subscription:
            return True
        age = self._now - (mention.published or self._now)
        return age <= MEMORY_SECONDS and not is_bare(mention.title)

    def _compare(self, mention: Mention, event: Event) -> Comparison:
        members = (event.lead, *event.mentions[1:][-_TITLES_COMPARED:])
        vector = self.search.vector(mention.title)
        cosines = [vector.cosine(self.search.vector(member.title)) for member in members]
        return Comparison(event, members, cosines, max(cosines))

    def _judge(self, mention: Mention, pair: Comparison, rivals: list[Comparison]) -> Candidate:
        nearest = pair.nearest
        is_familiar = all(rate(m.title) and not m.subscription for m in (mention, nearest))
        if is_familiar and self.search.size >= _ENOUGH_TITLES:
            score, story = chances(measures(mention, pair, rivals, self.search))
            sure, same, echo, doubtful = _SURE_FROM, _SAME_FROM, _ECHO_FROM, _DOUBTFUL_FROM
        else:
            days = min((self._now - pair.event.last_grown) / 86_400, 1)
            score, story = pair.closest * (1 - _LOSS_IN_A_DAY * days), 0
            score *= _SAME_LIST if nearest.source == mention.source else 1
            sure, same, echo, doubtful = inf, _SAME_COSINE, _ECHO_COSINE, _DOUBTFUL_COSINE
        likeness = Likeness.STORY if story >= _STORY_FROM else Likeness.NONE
        if score >= sure and _clash(mention, nearest) in (None, Conflict.WORDS):
            likeness = Likeness.SAME
        elif score >= echo and self._may_agree(mention, nearest):
            # The operator merges titles that have nothing in common, or that seem to disagree.
            is_merged = bool(pair.event.absorbed)
            if score < same or (pair.cosines[0] < _LEAST_WITH_FIRST and not is_merged):
                likeness = Likeness.ECHO
            elif is_merged or not _is_bridge(mention, pair):
                likeness = Likeness.SAME
        return Candidate(
            pair.event.id, nearest.title, pair.closest, score, likeness, score >= doubtful
        )

    def _may_agree(self, one: Mention, other: Mention) -> bool:
        """Scattered characters are not enough, nor is one name."""
        shared = self.search.vector(one.title).shared(self.search.vector(other.title))
        return (
            len(shared) >= 3
            and any(" " in term or term.isascii() for term in shared)
            and not _clash(one, other)
        )


def _is_roundup(mention: Mention) -> bool:
    rating = rate(mention.title)
    return bool(rating and rating.is_roundup)


def _is_bridge(mention: Mention, pair: Comparison) -> bool:
    """A vague title must not join two that disagree."""
    others = {member.title for member in pair.members} - {pair.nearest.title}
    harmless = (None, Conflict.NAMES, Conflict.WORDS)
    return any(_conflict(mention.title, title) not in harmless for title in others)


def _clash(one: Mention, other: Mention) -> Conflict | None:
    return _conflict(one.title, other.title, one.source == other.source)


def _conflict(one: str, other: str, same_list: bool = False) -> Conflict | None:
    return conflict(without_tolls(one), without_tolls(other), same_list)
