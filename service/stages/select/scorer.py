"""One channel's view of one event at one moment: is it wanted, and how much. Pure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from service.common.reasons import N_, Reason, Text
from service.config.channels import ChannelSettings
from service.config.sources import SourceSettings
from service.context.jobs import Job
from service.editorial.keywords import Verdict
from service.editorial.lexicon import CATEGORIES, Category
from service.events.developments import is_new_toll
from service.stages.select.score import Score, default_floor, score
from service.store.events import Event

UNKNOWN_CATEGORY = Reason("categories", "its category is not known (categories)")
_DROPPED_BY_DEFAULT = ("entertainment", "sports")
# Gossip is what the lexicon misses most, as it is all names. On the tuning day these cut
# entertainment from 5.0% of posts to 2.6%, and with Weibo alone from 41% to 28%.
_NO_CATEGORY = 0.8
_NO_CATEGORY_AMONG_GOSSIP = 0.6
_GOSSIP_KINDS = {"weibo", "douyin", "bilibili", "tieba"}
# Without it, repeats were 7.7% of posts instead of 2.7%.
_LIKE_A_POST = 0.5
# There, half would keep even first place under the floor.
_LIKE_A_POST_ON_FEW_LISTS = 0.7
_INTEREST = {"yes": 2.0, "no": 0.25}


@dataclass(frozen=True)
class Appraisal:
    score: Score
    floor: float
    category: Category | None
    keywords: Verdict
    veto: Text
    """Why an explicit exclusion ends it."""
    lacks_category: bool
    """The channel takes a few categories, and it is not known to be in one."""
    wants_category: bool
    """Its category, once known, could change the outcome."""


@dataclass(frozen=True)
class Scorer:
    channel: ChannelSettings
    sources: Mapping[str, SourceSettings]
    now: datetime
    ranked_lists: int
    """The independent ones that the channel reads, and that work."""
    posted_today: int
    relatives: Mapping[str, Event]
    """Of the queued events."""
    told: frozenset[str]
    """Which of those have a post."""
    category_of: Callable[[Event], Category | None]

    def appraise(self, job: Job) -> Appraisal:
        channel, event = self.channel, job.event
        category, keywords = self.category_of(event), channel.keywords.judge(event.titles)
        is_reply = bool(job.work.notice or self.told.intersection(event.earlier))
        # What the reader asked for by name is exempt from the defaults.
        is_asked_for = bool(keywords.group) or (event.is_subscribed and job.work.interest != "no")
        dropped = self._dropped(exempt=is_asked_for or is_reply)
        factors = {N_("interests"): _INTEREST.get(job.work.interest or "", 1)}
        if category:
            factors[category.name] = channel.category_weights.get(category.name, 1)
        elif dropped:
            kinds = {self.sources[name].kind for name in event.sources if name in self.sources}
            is_gossipy = kinds <= _GOSSIP_KINDS
            doubt = _NO_CATEGORY_AMONG_GOSSIP if is_gossipy else _NO_CATEGORY
            factors[N_("no category")] = doubt if "entertainment" in dropped else 1
        related = [self.relatives[other] for other in event.relatives if other in self.relatives]
        if self.told.intersection(event.relatives):
            doubt = _LIKE_A_POST if self.ranked_lists > 2 else _LIKE_A_POST_ON_FEW_LISTS
            factors[N_("like an earlier post")] = 1 if is_reply else doubt
            related = []
        floor = 0 if is_asked_for or is_reply else default_floor(self.ranked_lists)
        hours_unchanged = self.hours_since(event.last_grown)
        is_narrow = len(dropped) > len(CATEGORIES) / 2
        return Appraisal(
            score=score(
                self._with_its_past(event), related, self.sources, hours_unchanged, factors
            ),
            floor=floor if channel.min_score is None else channel.min_score,
            category=category,
            keywords=keywords,
            veto=_veto(keywords, category, dropped),
            lacks_category=is_narrow and not (category or is_asked_for or is_reply),
            wants_category=not category and bool(dropped or channel.category_weights),
        )

    def hours_since(self, moment: float) -> float:
        """Quiet hours do not count."""
        return self.channel.quiet.hours_since(moment, self.now)

    def _with_its_past(self, event: Event) -> Event:
        """A new toll counts its story's lists too, so that it goes before the toll it outdates."""
        if not is_new_toll(event.development):
            return event
        earlier = (self.relatives[other] for other in event.earlier if other in self.relatives)
        return replace(event, mentions=(*event.mentions, *(m for e in earlier for m in e.mentions)))

    def _dropped(self, exempt: bool) -> set[str]:
        weights, kept = self.channel.category_weights, self.channel.categories
        dropped = {name for name, weight in weights.items() if not weight}
        if kept is not None:
            return dropped | (set(CATEGORIES) - set(kept))
        return dropped if exempt else dropped | (set(_DROPPED_BY_DEFAULT) - weights.keys())


def _veto(keywords: Verdict, category: Category | None, dropped: set[str]) -> Text:
    if keywords.excluded:
        template = "a title has `{word}` (exclude, keyword_file)"
        return Reason("exclude", template, word=keywords.excluded)
    if keywords.unmatched:
        return Reason("include", "no title has a wanted word (include, keyword_file)")
    if category and category.name in dropped:
        template = "it is {category} by {sign}, which is off (categories)"
        return Reason("categories", template, category=category.name, sign=category.reason)
    return ""
