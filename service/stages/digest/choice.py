"""Fills a digest with the best stories, of many sources and subjects. Pure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import exp, inf

from service.common.reasons import Reason
from service.config.digests import DigestSettings
from service.config.sources import SourceSettings
from service.stages.digest.likeness import Likeness
from service.stages.digest.stories import Story

_FEEDS_FOR_A_CAP = 3
# For each item that its feed has already, so that feeds take turns where nothing else decides.
_SAME_FEED = 0.9
_SAME_SUBJECT = 8
_TOLD_BEFORE = 4
_NEWS_FROM, _TRIVIAL_BELOW = 1.5, 1.0
_TRIVIAL = Reason("prefer", "it does not read as news, and there is enough that does (prefer)")


class Choice:
    def __init__(
        self,
        digest: DigestSettings,
        sources: Mapping[str, SourceSettings],
        likeness: Likeness,
        told: Sequence[Sequence[str]],
    ) -> None:
        """`told` has the titles of each item of the last edition."""
        self.chosen: list[Story] = []
        self._digest, self._likeness, self._told = digest, likeness, told
        self._feeds = {n for n, s in sources.items() if s.scraper.subscription and digest.reads(n)}
        self._taken: Counter[str] = Counter()

    def among(self, stories: Sequence[Story]) -> Iterator[tuple[Story, Reason | None]]:
        """Each story, and why it is left out. Of equals, the newest goes first."""
        queue = [(-s.merit, -s.lead.event.lead.moment, n) for n, s in enumerate(stories)]
        heapify(queue)
        while queue:
            _, age, place = heappop(queue)
            story = stories[place]
            if not (reason := self._objection(story)):
                # Merit only falls as others are chosen, so the rest need no second look yet.
                if queue and (turn := (-self._merit(story), age, place)) > queue[0]:
                    heappush(queue, turn)
                    continue
                self.chosen.append(story)
                self._taken[self._source(story)] += 1
            yield story, reason

    def _objection(self, story: Story) -> Reason | None:
        most, source = self._digest.max_items, self._source(story)
        if len(self.chosen) == most:
            return Reason("max_items", "{n} others scored higher (max_items)", n=most)
        if self._taken[source] >= self._cap(source):
            template = "{n} others of {source} scored higher (max_per_source)"
            return Reason("max_per_source", template, n=self._taken[source], source=source)
        news = sum((other.lead.value or 0) >= _NEWS_FROM for other in self.chosen)
        return _TRIVIAL if self._is_trivial(story) and 2 * news >= most else None

    def _is_trivial(self, story: Story) -> bool:
        lead = story.lead
        is_wanted = self._digest.prefer == "popular" or lead.appraisal.keywords.group
        return not is_wanted and lead.value is not None and lead.value < _TRIVIAL_BELOW

    def _merit(self, story: Story) -> float:
        titles, between = story.lead.event.titles, self._likeness.between
        today = sum(between(titles, other.lead.event.titles) ** 2 for other in self.chosen)
        before = max((between(titles, other) ** 2 for other in self._told), default=0)
        source = self._source(story)
        turns = self._taken[source] if source in self._feeds else 0
        return story.merit * _SAME_FEED**turns * exp(-_SAME_SUBJECT * today - _TOLD_BEFORE * before)

    def _source(self, story: Story) -> str:
        """The one that it counts for: of several, that with the most room."""
        sources = sorted(story.lead.event.sources)
        return max(sources, key=lambda s: (self._cap(s) - self._taken[s], -self._taken[s]))

    def _cap(self, source: str) -> float:
        digest = self._digest
        is_among_feeds = source in self._feeds and len(self._feeds) >= _FEEDS_FOR_A_CAP
        usual = max(digest.max_items // _FEEDS_FOR_A_CAP, 1) if is_among_feeds else inf
        return digest.max_per_source or usual
