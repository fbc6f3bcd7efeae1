"""The events that the console's search finds."""

from dataclasses import dataclass

from service.common.reasons import Invalid
from service.context.view import View
from service.operator.history import find_ids
from service.query.answers import (
    LastPass,
    check_limit,
    headline_of,
    last_pass,
    last_report,
    local,
    posted,
)
from service.query.words import Words
from service.store.events import EVENTS, Event

_OTHER_TITLES = 3


@dataclass(frozen=True)
class Match:
    event: str
    title: str
    other_titles: tuple[str, ...]
    """The latest few."""
    sources: tuple[str, ...]
    best_rank: int | None
    first_seen: str
    posted: bool


@dataclass(frozen=True)
class Matches:
    last_pass: LastPass | None
    total: int
    events: tuple[Match, ...]


def search_events(view: View, text: str, limit: int) -> Matches:
    """The latest to grow first. Raises `Invalid`."""
    check_limit(limit)
    if not Words.read(text).are_plain:
        raise Invalid("only `trend` reads !word and /pattern/")
    ids = find_ids(view, text)
    events = EVENTS.load(view.store, ids[:limit])
    told = posted(view, events)
    rows = tuple(_row(view, event, event.id in told) for event in events.values())
    return view.services.discreet(Matches(last_pass(view, last_report(view)), len(ids), rows))


def _row(view: View, event: Event, is_posted: bool) -> Match:
    title = headline_of(event).title
    return Match(
        event=event.id,
        title=title,
        other_titles=tuple(other for other in event.titles if other != title)[-_OTHER_TITLES:],
        sources=tuple(dict.fromkeys(mention.source for mention in event.mentions)),
        best_rank=min(filter(None, (mention.peak for mention in event.mentions)), default=None),
        first_seen=local(view, event.first_seen),
        posted=is_posted,
    )
