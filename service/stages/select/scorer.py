"""One channel's view of one event at one moment: is it wanted, and how much. Pure."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

from service.common.reasons import N_, Reason, Text
from service.config.channels import ChannelSettings
from service.config.sources import SourceSettings
from service.context.jobs import Job
from service.editorial.keywords import Screen, Verdict
from service.editorial.lexicon import CATEGORIES, Category
from service.events.developments import development, is_new_toll, is_turn, newness, reacts
from service.events.worth import Worth, worth_of
from service.stages.select.score import Score, default_floor, score, value_factor
from service.store.events import Event

UNKNOWN_CATEGORY = Reason("categories", "its category is not known (categories)")
_DROPPED_BY_DEFAULT = ("entertainment", "sports")
_INTEREST = {"yes": 2.0, "no": 0.25}
_ROUNDUP = 0.05
_TEASER = 0.3
_REPEAT = 0.05
# An event that is mostly in other words than a post tells something else, however they are related.
_NEW_FACT_FROM = 0.7
_SAME_STORY = 0.4
"""For each post on it that is in like words, and at least once."""
# Below this, no heat brings an event over the default floor.
_TRIVIAL_BELOW = 0.8
# A guess at a light category does not drop what reads as news.
_OUTWEIGHS_A_GUESS = 1.9
_DOUBTFUL_CATEGORY_BELOW = 0.6


@dataclass(frozen=True)
class Appraisal:
    score: Score
    floor: float
    category: Category | None
    keywords: Verdict
    veto: Text
    """Why an explicit exclusion ends it."""
    is_trivial: bool
    """It need not wait for more heat."""
    lacks_category: bool
    """The channel takes a few categories, and it is not known to be in one."""
    wants_category: bool
    """Its category, once known, could change the outcome."""

    @property
    def is_below_floor(self) -> bool:
        return self.score.value < self.floor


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
    screen: Screen
    """The channel's keywords."""
    is_paused: bool = False

    def appraise(self, job: Job) -> Appraisal:
        channel, event = self.channel, job.event
        category, keywords = self.category_of(event), self.screen.judge(event.titles)
        worth = worth_of(event, self.sources)
        is_follow_up = bool(self.told.intersection(event.earlier))
        is_reply = bool(job.work.notice) or is_follow_up
        # What the reader asked for by name is exempt from the defaults.
        is_asked_for = bool(keywords.group) or (event.is_subscribed and job.work.interest != "no")
        is_guess = bool(category and category.chance)
        is_news = bool(worth and worth.value >= _OUTWEIGHS_A_GUESS)
        dropped = self._dropped(exempt=is_asked_for or is_reply or (is_guess and is_news))
        is_pastime = bool(category and category.name in _DROPPED_BY_DEFAULT and not is_news)
        is_wanted = is_asked_for or is_pastime or job.work.interest == "yes"

        factors = {N_("interests"): _INTEREST.get(job.work.interest or "", 1)}
        if category:
            factors[category.name] = channel.category_weights.get(category.name, 1)
        if worth:
            factors |= self._by_words(worth, is_wanted)
        related = [self.relatives[other] for other in event.relatives if other in self.relatives]
        if told := self.told.intersection(event.relatives):
            related = []
            factors |= {} if is_reply else self._by_earlier_posts(event, told)

        # Whoever was told of an event is owed its turns, but not every word said about it.
        is_owed = bool(job.work.notice) or (is_follow_up and not reacts(event))
        has_value = bool(worth) and channel.prefer == "news" and not is_wanted
        floor = 0 if is_asked_for or is_owed else default_floor(self.ranked_lists, has_value)
        drops_trivia = has_value and channel.min_score is None and floor
        is_unsure = not category or (category.chance or 1) < _DOUBTFUL_CATEGORY_BELOW
        is_open = not (keywords.excluded or keywords.unmatched)
        is_narrow = len(dropped) > len(CATEGORIES) / 2
        hours = self.hours_since(event.last_grown)
        scored = score(self._with_its_past(event), related, self.sources, hours, factors, worth)
        if told and not is_reply:
            scored = replace(scored, earlier=self._likest_title(event, told))
        return Appraisal(
            score=scored,
            floor=floor if channel.min_score is None else channel.min_score,
            category=category,
            keywords=keywords,
            veto=_veto(keywords, category, dropped),
            is_trivial=bool(drops_trivia and worth and worth.value < _TRIVIAL_BELOW),
            lacks_category=is_narrow and not (category or is_asked_for or is_reply),
            wants_category=is_unsure and is_open and bool(dropped or channel.category_weights),
        )

    def original(self, event: Event) -> str:
        """The told event that a post about this one would answer, or ""."""
        alike = (other.id for other in self._told_alike(event, {*event.echoes, *event.resembles}))
        return next((e for e in chain(event.earlier, alike) if e in self.told), "")

    def hours_since(self, moment: float) -> float:
        """Quiet hours do not count."""
        return self.channel.quiet.hours_since(moment, self.now)

    def _by_words(self, worth: Worth, is_wanted: bool) -> dict[str, float]:
        """What the reader wants, news or not, loses nothing by its value or its form."""
        factors = {N_("roundup"): _ROUNDUP} if worth.is_roundup and not is_wanted else {}
        if self.channel.prefer == "news":
            by_value = value_factor(worth.value, with_own_floor=bool(self.channel.min_score))
            factors[N_("news value")] = max(by_value, is_wanted)
            factors[N_("teaser")] = max(_TEASER + (1 - _TEASER) * worth.plainness, is_wanted)
        return factors

    def _by_earlier_posts(self, event: Event, told: Iterable[str]) -> dict[str, float]:
        if self._repeats(event):
            return {N_("like an earlier post"): _REPEAT}
        return {N_("story told"): _SAME_STORY ** max(len(self._told_alike(event, told)), 1)}

    def _likest_title(self, event: Event, told: Iterable[str]) -> str:
        posts = self._told_alike(event, event.echoes) or self._told_alike(event, told)
        posts += [self.relatives[other] for other in sorted(told) if other in self.relatives]
        return posts[0].lead.title if posts else ""

    def _repeats(self, event: Event) -> bool:
        """It may be the news of an earlier post, and has no fact that shows otherwise."""
        told = [title for echo in self._told_alike(event, event.echoes) for title in echo.titles]
        news = (development(title, told) for title in event.titles)
        return bool(told) and not any(step and is_turn(step) for step in news)

    def _told_alike(self, event: Event, ids: Iterable[str]) -> list[Event]:
        """Those that have a post and share enough of its words, the most alike first."""
        told = (self.relatives[i] for i in ids if i in self.told and i in self.relatives)
        ranked = sorted((newness(event, other), other.id) for other in told)
        return [self.relatives[other] for share, other in ranked if share < _NEW_FACT_FROM]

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
