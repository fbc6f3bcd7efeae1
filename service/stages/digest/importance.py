"""How much an event deserves a place in a digest. Pure.

Unlike a channel, a digest must rank a subscriber's entries too, so nothing is exempt.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import exp, log2, pow
from statistics import median

from service.config.digests import DigestSettings
from service.context.jobs import Job
from service.editorial.lexicon import CATEGORIES
from service.events.developments import reacts
from service.stages.select.scorer import Appraisal
from service.store.events import Event, Mention

NEUTRAL_VALUE = 1.4
"""Also that of a title in a language that the classifier does not know."""
# Gentler than a channel's: by the day's end, the lists have shown which stories are big.
_STEEPNESS = 1.2
_STEEPNESS_IF_JUDGED = 2
_ROUNDUP = 0.05
_REACTION = 0.6
_UNKNOWN_THEME = 0.25
_PER_DOUBLING = 0.25
_MOST_DOUBLINGS = 3
# Where nothing else is known, an article goes before a bare link.
_FOR_TEXT, _FULL_TEXT = 0.1, 1000


@dataclass(frozen=True)
class Rated:
    job: Job
    appraisal: Appraisal
    value: float | None
    """From 0 to 3, if anyone could tell."""
    merit: float

    @property
    def event(self) -> Event:
        return self.job.event


class Importance:
    def __init__(self, digest: DigestSettings, jobs: Iterable[Job]) -> None:
        self._digest = digest
        signals = defaultdict(list)
        for mention in (mention for job in jobs for mention in job.event.mentions):
            if (signal := _signal(mention)) is not None:
                signals[mention.source].append(signal)
        self._usual: Mapping[str, float] = {name: median(own) for name, own in signals.items()}

    def rate(self, job: Job, appraisal: Appraisal, judged: float | None = None) -> Rated:
        """`judged` is a language model's value, which stands."""
        digest, worth, category = self._digest, appraisal.score.worth, appraisal.category
        value = judged if judged is not None else worth.value if worth else None
        merit = appraisal.score.heat * max(map(self._by_signal, job.event.mentions))
        merit *= 1 + _FOR_TEXT * min(len(job.event.lead.description) / _FULL_TEXT, 1)
        if judged is not None:
            merit *= exp(_STEEPNESS_IF_JUDGED * (judged - NEUTRAL_VALUE))
        elif worth and digest.prefer == "news":
            merit *= exp(_STEEPNESS * (worth.value - NEUTRAL_VALUE))
        if worth and worth.is_roundup:
            merit *= _ROUNDUP
        if digest.prefer == "news" and reacts(job.event):
            merit *= _REACTION
        if category:
            merit *= digest.category_weights.get(category.name, 1)
        # A themed digest should not lead with a guess at its theme.
        if 0 < len(digest.categories or ()) < len(CATEGORIES) / 2 and not appraisal.keywords.group:
            merit *= (category.chance or 1) if category else _UNKNOWN_THEME
        return Rated(job, appraisal, value, merit)

    def _by_signal(self, mention: Mention) -> float:
        """Against its source's usual: a hundred votes are few on one site, and many on another."""
        if (signal := _signal(mention)) is None:
            return 1
        doublings = log2((1 + signal) / (1 + self._usual.get(mention.source, signal)))
        return pow(1 + _PER_DOUBLING, max(-_MOST_DOUBLINGS, min(doublings, _MOST_DOUBLINGS)))


def _signal(mention: Mention) -> int | None:
    """A rank says it already."""
    if mention.ranks or (mention.points is None and mention.heat is None):
        return None
    return max((mention.points or 0) + (mention.heat or 0), 0)
