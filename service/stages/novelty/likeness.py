"""Whether a listed entry and a known one are the same, judged as a pair."""

from enum import IntEnum
from math import sqrt

from service.events.conflicts import Conflict, conflict
from service.events.developments import without_tolls
from service.events.tokens import terms_of, tokens
from service.stages.novelty.traits import Clue, testimony
from service.store.entries import Known, Traits

_HOUR = 3600
# Dates this close may be stamps of two fetches. This far apart, they are two days' editions.
_NEAR_SECONDS, _FAR_SECONDS = 1.5 * _HOUR, 12 * _HOUR
_RECENT_SECONDS = 48 * _HOUR
# The share of two titles' terms from which they tell of one thing, and say the same of it.
_RELATED_FROM, _REWORDED_FROM = 0.1, 0.35
# Of the shorter title's tokens. A series' name alone stays below it.
_CONTAINED_FROM = 0.75


class Verdict(IntEnum):
    OTHER = 0
    DOUBTFUL = 1
    """Another entry, unless most of the feed has changed in that way at once."""
    SAME = 2


class Pair:
    def __init__(self, entry: Traits, old: Known, shared: set[Clue], now: float) -> None:
        self.entry, self.old, self._shared = entry, old, shared
        is_namesake = entry.wording == old.traits.wording
        scope, fields = (entry.wording,) * is_namesake, list(testimony(entry, old.traits))
        self.agree = {name for name, a, b in fields if a == b and (name, a, *scope) not in shared}
        self.differ = {name for name, a, b in fields if a != b}
        self._gap = abs(float(entry.date) - float(old.traits.date)) if "date" in self.differ else 0
        self._is_recast = self.differ >= {"date", "text"}
        self._is_recent = old.left_at > now - _RECENT_SECONDS
        self.verdict = self._under_one_title() if is_namesake else self._under_two_titles()
        self.strength = (self.verdict, is_namesake, len(self.agree) - len(self.differ), old.left_at)

    def _under_one_title(self) -> Verdict:
        entry, agree, differ = self.entry, self.agree, self.differ
        is_only_one = ("wording", entry.wording) not in self._shared
        is_linkless = not (entry.link or self.old.traits.link)
        if agree & {"guid", "link", "page"} or (is_only_one and is_linkless):
            is_front_page = "guid" not in agree and not self._shared.isdisjoint(
                [("link", entry.link), ("page", entry.page)]
            )
            if not (self._is_recast and (differ & {"guid", "page"} or is_front_page)):
                return Verdict.SAME
        elif self._has_moved():
            return Verdict.SAME
        elif self._is_recast:
            return Verdict.OTHER
        return Verdict.DOUBTFUL if self._is_recent and (agree or is_only_one) else Verdict.OTHER

    def _has_moved(self) -> bool:
        """To another guid and link, by its date or its text."""
        if "date" in self.agree:  # a whole hour may be all that a feed gives
            return "text" not in self.differ or bool(float(self.entry.date) % _HOUR)
        return "text" in self.agree and self._is_recent and self._gap <= _NEAR_SECONDS

    def _under_two_titles(self) -> Verdict:
        entry, old = self.entry, self.old.traits
        # A page is a part of its link, and a guid may be no more than that link.
        echoes = {"page", "guid"} if (entry.guid, old.guid) == (entry.link, old.link) else {"page"}
        agree, differ = self.agree - echoes, self.differ - echoes
        if agree & {"guid", "link"}:
            if len(agree) > max(1, len(differ)):
                return Verdict.SAME
        elif agree != {"date", "text"}:
            return Verdict.OTHER
        is_same = self._is_retitling(has_other_id=bool(differ & {"guid", "link"}))
        return Verdict.SAME if is_same else Verdict.OTHER

    def _is_retitling(self, has_other_id: bool) -> bool:
        """The more else has changed, the closer the titles must be."""
        titles = (self.entry.title, self.old.traits.title)
        is_edition = self._is_recast and (has_other_id or self._gap >= _FAR_SECONDS)
        one, other = map(without_tolls, titles)
        clash = conflict(one, other, same_list=has_other_id or is_edition)
        if is_edition:
            shorter, longer = sorted((set(tokens(t)) - {""} for t in (one, other)), key=len)
            return not clash and len(shorter & longer) >= _CONTAINED_FROM * max(len(shorter), 1)
        ours, theirs = (set(terms_of(title)) for title in titles)
        overlap = len(ours & theirs) / (sqrt(len(ours) * len(theirs)) or 1)
        if has_other_id:
            return overlap >= _REWORDED_FROM and not clash
        return overlap >= _RELATED_FROM and clash is not Conflict.DATES
