"""The pages that list things: events, what is up for review, and digests."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from service.context.view import View
from service.editorial.lexicon import CATEGORIES
from service.operator.history import find_events
from service.store.digests import EDITION_INDEX, EDITIONS
from service.store.events import Event, Mention
from service.store.outbox import State, Work, work_for

Row = TypeVar("Row")

_PAGE_SIZE = 40
_REVIEWED_SECONDS = 48 * 3600
_CLOSE_CALL_BELOW = 0.33
_STATES = {
    "posted": (State.SENT, State.STALE),
    "held": (State.PENDING, State.WRITTEN),
    "filtered": (State.FILTERED,),
    "expired": (State.EXPIRED, State.BASELINE, State.DISMISSED),
    "uncertain": (State.UNKNOWN, State.FAILED, State.DOUBTED),
}
_TABS = ("held", "filtered", "uncertain", "expired")


@dataclass(frozen=True)
class Case:
    """Something to review: a piece of work, or a merge that was a close call."""

    event: Event
    work: Work | None = None
    item: tuple[int, Mention] | None = None
    like: Event | None = None
    """A posted event that it resembles."""


def events_page(view: View, query: Mapping[str, str]) -> dict[str, Any]:
    events = find_events(view, query.get("q", "")[:200])
    if source := query.get("source"):
        named = view.settings.source_names.sources([source]).keys() or {source}
        events = [event for event in events if event.sources & named]
    if states := _STATES.get(query.get("state", "")):
        works = _works(view, events)
        events = [
            event for event in events if any(work.state in states for work in works[event.id])
        ]
    if wanted := query.get("category"):
        events = [
            event for event in events if (found := view.category(event)) and found.name == wanted
        ]
    page = _paged(events, query)
    return page | {"works": _works(view, page["rows"]), "states": _STATES, "categories": CATEGORIES}


def review_page(view: View, query: Mapping[str, str]) -> dict[str, Any]:
    events = {event.id: event for event in find_events(view, since=view.now - _REVIEWED_SECONDS)}
    works = _works(view, list(events.values()))
    cases: dict[str, list[Case]] = {tab: [] for tab in _TABS}
    # What is on the most lists is likeliest to deserve a second look.
    for event in sorted(events.values(), key=lambda event: -len(event.sources)):
        for work in works[event.id]:
            tab = next((tab for tab in _TABS if work.state in _STATES[tab]), None)
            if tab and work.state != State.DISMISSED:
                told = (
                    r
                    for r in event.resembles
                    if any(w.is_told and w.channel == work.channel for w in works[r])
                )
                cases[tab].append(Case(event, work, like=events.get(next(told, ""))))
    cases["uncertain"] += (
        Case(event, item=(number, mention))
        for event in events.values()
        for number, mention in enumerate(event.mentions, 1)
        if mention.similarity and mention.similarity < _CLOSE_CALL_BELOW
    )
    tab = query["tab"] if query.get("tab") in cases else _TABS[0]
    return _paged(cases[tab], query) | {"tab": tab, "counts": {t: len(c) for t, c in cases.items()}}


def digests_page(view: View, query: Mapping[str, str]) -> dict[str, Any]:
    page = _paged([edition for edition, _ in view.store.members(EDITION_INDEX)[::-1]], query)
    return page | {"rows": list(EDITIONS.load(view.store, page["rows"]).values())}


def _works(view: View, events: Sequence[Event]) -> defaultdict[str, list[Work]]:
    names, by_event = [channel.name for channel in view.settings.channels], defaultdict(list)
    for work in work_for(view.store, names, [event.id for event in events]).values():
        by_event[work.event].append(work)
    return by_event


def _paged(rows: Sequence[Row], query: Mapping[str, str]) -> dict[str, Any]:
    asked, last = query.get("page", "")[:6], max(1, -(-len(rows) // _PAGE_SIZE))
    page = min(max(int(asked), 1), last) if asked.isdecimal() else 1
    shown = rows[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
    return {"rows": shown, "total": len(rows), "page": page, "last_page": last}
