"""The events that the console's search finds."""

from dataclasses import dataclass

from service.common.reasons import Invalid
from service.common.titles import normalise
from service.context.view import View
from service.operator.history import find_ids
from service.query.answers import LastPass, check_limit, headline_of, last_pass, local, posted
from service.query.words import MOST_CHARACTERS
from service.store.events import EVENTS, Event
from service.store.reports import REPORT_INDEX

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
    if len(text) > MOST_CHARACTERS:
        raise Invalid("the words may have at most {n} characters", n=MOST_CHARACTERS)
    if not normalise(text):
        raise Invalid("give a word to look for")
    ids = find_ids(view, text)
    events = EVENTS.load(view.store, ids[:limit])
    told = posted(view, events)
    started = max((at for _, at in view.store.members(REPORT_INDEX)), default=0)
    rows = tuple(_row(view, event, event.id in told) for event in events.values())
    return view.services.discreet(Matches(last_pass(view, started), len(ids), rows))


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
