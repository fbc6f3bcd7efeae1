"""Where an event is listed, as its post's last line shows it."""

from collections.abc import Iterable

from channels.message import Listing
from service.common.reasons import Reason, Text
from service.config.settings import Settings
from service.store.events import Event, Mention

TOP = 3
BIG_CLIMB = 5


def listings_of(settings: Settings, event: Event, language: str) -> tuple[Listing, ...]:
    """Each source once, at the best rank that the event has had there."""
    best: dict[str, Mention] = {}
    for mention in sorted(event.mentions, key=lambda m: (m.peak is None, m.peak)):
        best.setdefault(mention.source, mention)
    return tuple(
        Listing(settings.source_label(source, language), m.peak, m.points, m.discussion_url)
        for source, m in best.items()
        if source
    )


def climb(before: Iterable[Listing], after: Iterable[Listing]) -> Text:
    """An entry into the top 3 or a big climb; "" if there was none."""
    old_ranks = {listing.source: listing.rank for listing in reversed(list(before))}
    for listing in after:
        old, new = old_ranks.get(listing.source), listing.rank
        if old and new and (new <= TOP < old or old - new >= BIG_CLIMB):
            template = "from #{old} to #{new} on {source}"
            return Reason("climb", template, old=old, new=new, source=listing.source)
    return ""
