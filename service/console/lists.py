"""The pages that list things: events, what is up for review, and digests."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from service.context.view import View
from service.editorial.lexicon import CATEGORIES
from service.operator.catalogue import Catalogue, catalogue_of
from service.operator.history import earlier_posts, find_titles, items_found, latest_first, searched
from service.store.digests import EDITION_INDEX, covers_of
from service.store.events import EVENTS, Event, Mention
from service.store.outbox import WORK, State, Work, work_for, work_id

Row = TypeVar("Row")

_PAGE_SIZE = 20
_DIGESTS_PER_PAGE = 7
_REVIEWED_SECONDS = 48 * 3600
_CLOSE_CALL_BELOW = 0.33
_STATES = {
    "posted": (State.SENT, State.STALE),
    "held": (State.PENDING, State.WRITTEN),
    "filtered": (State.FILTERED,),
    "expired": (State.EXPIRED, State.BASELINE),
    "uncertain": (State.UNKNOWN, State.FAILED, State.DOUBTED),
    "dismissed": (State.DISMISSED,),
}
_TABS = ("held", "filtered", "uncertain", "expired", "dismissed")
_TAB_OF = {state: tab for tab in _TABS for state in _STATES[tab]}
_FILTERS = ("source", "state", "category")


@dataclass(frozen=True)
class Case:
    """Something to review: a piece of work, or a merge that was a close call."""

    event: Event
    work: Work | None = None
    item: tuple[int, Mention] | None = None
    like: Event | None = None
    """A posted event that it resembles."""


def events_page(view: View, query: Mapping[str, str]) -> dict[str, Any]:
    text = query.get("q", "")[:200].strip()
    with catalogue_of(view) as catalogue:
        ids = _narrowed(view, catalogue, searched(view, catalogue, text), query)
        page = paged(latest_first(view, catalogue, ids), query)
        category_of = catalogue.facts(view, _category, page["rows"])
        is_plain = text and page["page"] == 1 and not any(map(query.get, _FILTERS))
        titles = find_titles(view, catalogue, text, _PAGE_SIZE + 1) if is_plain else []
    events = list(EVENTS.load(view.store, page["rows"]).values())
    works = _works(view, events)
    return page | {
        "rows": events,
        "works": works,
        "category_of": category_of,
        "earlier_posts": earlier_posts(view, events, chain(*works.values())),
        "found": {event.id: items_found(event, text) for event in events if text},
        "titles": [decision for decision in titles[:_PAGE_SIZE] if decision.event not in ids],
        "has_more_titles": len(titles) > _PAGE_SIZE,
        "states": _STATES,
        "categories": CATEGORIES,
    }


def _narrowed(
    view: View, catalogue: Catalogue, ids: list[str], query: Mapping[str, str]
) -> list[str]:
    if source := query.get("source"):
        named = view.settings.source_names.sources([source]).keys() or {source}
        sources = catalogue.facts(view, _sources, ids)
        ids = [i for i, own in sources.items() if not named.isdisjoint(own)]
    if wanted := _STATES.get(query.get("state", "")):
        states = catalogue.states(view, ids)
        ids = list(dict.fromkeys(i for i in ids for _, state in states[i] if state in wanted))
    if category := query.get("category"):
        ids = [i for i, own in catalogue.facts(view, _category, ids).items() if own == category]
    return ids


def review_page(view: View, query: Mapping[str, str]) -> dict[str, Any]:
    # Each is an event with a channel, or with the number of an item.
    places: dict[str, list[tuple[str, str | int]]] = {tab: [] for tab in _TABS}
    with catalogue_of(view) as catalogue:
        ids = latest_first(view, catalogue, catalogue.ids(view.now - _REVIEWED_SECONDS))
        sources, states = catalogue.facts(view, _sources, ids), catalogue.states(view, ids)
        # What is on the most lists is likeliest to deserve a second look.
        for event_id in sorted(sources, key=lambda event_id: -len(sources[event_id])):
            for channel, state in states[event_id]:
                if state in _TAB_OF:
                    places[_TAB_OF[state]].append((event_id, channel))
        close_calls = catalogue.facts(view, _close_calls, ids)
    places["uncertain"] += ((i, number) for i, own in close_calls.items() for number in own)
    tab = query["tab"] if query.get("tab") in places else _TABS[0]
    page, counts = paged(places[tab], query), {name: len(own) for name, own in places.items()}
    return page | {"rows": list(_cases(view, page["rows"])), "tab": tab, "counts": counts}


def _cases(view: View, places: Sequence[tuple[str, str | int]]) -> Iterator[Case]:
    events = EVENTS.load(view.store, (event_id for event_id, _ in places))
    works = WORK.load(view.store, (work_id(at, i) for i, at in places if isinstance(at, str)))
    posts = earlier_posts(view, list(events.values()), works.values())
    for event, at in ((events[i], at) for i, at in places if i in events):
        if isinstance(at, int):
            yield from (Case(event, item=(at, item)) for item in event.mentions[at - 1 : at])
        elif work := works.get(work_id(at, event.id)):
            yield Case(event, work, like=posts.get(work.id))


def _sources(_: View, event: Event) -> tuple[str, ...]:
    return tuple(map(sys.intern, event.sources))


def _category(view: View, event: Event) -> str:
    return found.name if (found := view.category(event)) else ""


def _close_calls(_: View, event: Event) -> tuple[int, ...]:
    numbered = enumerate(event.mentions, 1)
    return tuple(n for n, m in numbered if m.similarity and m.similarity < _CLOSE_CALL_BELOW)


def digests_page(view: View, query: Mapping[str, str]) -> dict[str, Any]:
    newest = [edition for edition, _ in view.store.members(EDITION_INDEX)[::-1]]
    page = paged(newest, query, _DIGESTS_PER_PAGE)
    return page | {"rows": covers_of(view.store, page["rows"])}


def _works(view: View, events: Sequence[Event]) -> defaultdict[str, list[Work]]:
    names, by_event = [channel.name for channel in view.settings.channels], defaultdict(list)
    for work in work_for(view.store, names, [event.id for event in events]).values():
        by_event[work.event].append(work)
    return by_event


def paged(rows: Sequence[Row], query: Mapping[str, str], size: int = 0) -> dict[str, Any]:
    size = size or _PAGE_SIZE
    asked, last = query.get("page", "")[:6], max(1, -(-len(rows) // size))
    page = min(max(int(asked), 1), last) if asked.isdecimal() else 1
    shown = rows[(page - 1) * size : page * size]
    return {"rows": shown, "total": len(rows), "page": page, "last_page": last}
