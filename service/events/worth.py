"""How much an event matters, by its words alone."""

from collections.abc import Mapping
from dataclasses import dataclass

from service.config.sources import SourceSettings
from service.editorial.classifier import rate, telling_words
from service.events.headline import best_headline
from service.store.events import Event

SOFT, NEWS = 1, 2


@dataclass(frozen=True)
class Worth:
    value: float
    """From 0 to 3, as for a title."""
    headline: str
    plainness: float
    is_roundup: bool
    is_judged: bool
    """A language model's verdict moved the value."""

    @property
    def words(self) -> tuple[str, ...]:
        """Those of its headline that weighed most."""
        return telling_words(self.headline, "value", 1 if self.value > (SOFT + NEWS) / 2 else -1)


def worth_of(event: Event, sources: Mapping[str, SourceSettings]) -> Worth | None:
    """None if the classifier does not know its language."""
    ratings = {
        mention.title: rating
        for mention in event.mentions
        if (rating := rate(mention.title, platform_of(mention.source, sources)))
    }
    headline = best_headline(event)
    if not (lead := ratings.get(headline)):
        return None
    value = (lead.value + sum(rating.value for rating in ratings.values()) / len(ratings)) / 2
    judged = {"yes": max(value, NEWS), "no": min(value, SOFT)}.get(event.judged_news or "", value)
    return Worth(judged, headline, lead.plainness, lead.is_roundup, judged != value)


def platform_of(source: str, sources: Mapping[str, SourceSettings]) -> str:
    return sources[source].platform if source in sources else ""
