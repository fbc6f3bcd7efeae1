"""What this process has learnt of the stored events, so that a page reads only what has changed.

Nothing is stored for it. It holds a few hundred bytes for each event, until that event expires.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import filterfalse
from math import inf
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from service.common.paging import pages
from service.common.titles import normalise
from service.context.view import View
from service.store.events import EVENT_INDEX, EVENTS, Event
from service.store.lease import LEASE_KEY
from service.store.ledger import LEDGER_KEY, decisions_among
from service.store.outbox import State, queue_key, work_for
from service.store.protocol import Store
from service.store.reports import REPORT_INDEX
from service.store.roster import ROSTER, ROSTER_ID

Fact = TypeVar("Fact")
States = tuple[tuple[str, State], ...]
"""Each channel that has work for an event, with its state."""
Moments = dict[str, tuple[float, ...]]
"""By event."""

_EVENTS_PER_READ = 500
# A pass reads the clock just before it takes the lease, and replicas' clocks differ.
_SLACK_SECONDS = 120
# Much quicker than parsing. Within a JSON string the quotes would be escaped.
_EVENT_FIELD = re.compile(r', ?"event": ?(?:"([^"]+)"|null)')  # format 1 has the spaces
_WATCHED = '"outcome":"watched"'


class Catalogue:
    """Each part is filled when it is first asked for."""

    def __init__(self, stamp: object) -> None:
        self._stamp = stamp
        self._settled = -inf
        """Whatever is dated before this has been read."""
        self._last_pass = ("", -inf)
        self._changed_at: dict[str, float] = {}
        self._facts: defaultdict[object, dict[str, Any]] = defaultdict(dict)
        self._states: dict[str, States] = {}
        self._queued: set[str] = set()
        self._moments: dict[str, Moments] = {}
        self._titles: dict[str, float] | None = None

    def ids(self, since: float = 0) -> list[str]:
        """Of the events that have changed since then."""
        changed_at = self._changed_at
        return [i for i, at in changed_at.items() if at >= since] if since else list(changed_at)

    def __contains__(self, event_id: str) -> bool:
        return event_id in self._changed_at

    def facts(
        self, view: View, fact: Callable[[View, Event], Fact], ids: Sequence[str] | None = None
    ) -> Mapping[str, Fact]:
        """Of these events, or of all. `fact` is asked once about each version of an event."""
        known, is_all = self._facts[fact], ids is None or len(ids) == len(self._changed_at)
        if len(known) < len(self._changed_at):
            missing = [*filterfalse(known.__contains__, self._changed_at if ids is None else ids)]
            for page in pages(missing, _EVENTS_PER_READ):
                events = EVENTS.load(view.store, page)
                known |= {event_id: fact(view, event) for event_id, event in events.items()}
                self._drop([event_id for event_id in page if event_id not in events])
        return known if is_all else {i: known[i] for i in ids or () if i in known}

    def states(self, view: View, ids: Sequence[str]) -> Mapping[str, States]:
        channels = [channel.name for channel in view.settings.channels]
        # Unfinished work moves on with no word in the ledger.
        queues = view.store.indexes(list(map(queue_key, channels)))
        queued = {event_id for queue in queues for event_id, _ in queue}
        _forget(self._states, queued | self._queued)
        self._queued = queued
        for page in pages(filterfalse(self._states.__contains__, ids), _EVENTS_PER_READ):
            found: dict[str, States] = dict.fromkeys(page, ())
            for work in work_for(view.store, channels, page).values():
                found[work.event] = (*found.get(work.event, ()), (work.channel, work.state))
            self._states |= found
        return self._states

    def moments(self, view: View, key: str, ids: Iterable[str]) -> list[float]:
        """When the ledger or the index of calls has something about these events."""
        if key not in self._moments:
            self._moments[key] = _with_moments({}, view.store.members(key))
        return sorted({at for event_id in ids for at in self._moments[key].get(event_id, ())})

    def loose_titles(self, view: View) -> Mapping[str, float]:
        """Watched titles and those of no event, normalised, each with its last decision's time."""
        if self._titles is None:
            self._titles = _loose_titles(view.store, view.store.members(LEDGER_KEY))
        return self._titles

    def holds_for(self, view: View, stamp: object) -> bool:
        """Not after a change of settings, a rename, an import, or a clock that went back."""
        if stamp != self._stamp or view.now < self._settled:
            return False
        _, began = self._last_pass
        return self._last_pass in view.store.members(REPORT_INDEX, began, began)

    def catch_up(self, view: View, is_idle: bool) -> None:
        store, oldest = view.store, view.now - view.settings.retention_seconds
        passes = store.members(REPORT_INDEX, self._settled)
        changed = dict(store.members(EVENT_INDEX, max(self._settled, oldest)))
        self._changed_at |= changed
        if self._settled > -inf:
            self._revise(store, changed)
        if passes and passes[-1] != self._last_pass:
            self._last_pass = passes[-1]
            self._expire(oldest)
        # A running pass dates all that it writes to its start.
        settled = view.now if is_idle else min(self._last_pass[1], view.now)
        self._settled = settled - _SLACK_SECONDS

    def _revise(self, store: Store, changed: Mapping[str, float]) -> None:
        events = EVENTS.load(store, changed).values()
        absorbed = {i for event in events for i in event.absorbed} - {event.id for event in events}
        self._drop(absorbed)
        decisions = store.members(LEDGER_KEY, self._settled)
        # Triage and an operator's verdict leave an event's place in the index alone.
        touched = {*changed, *_with_moments({}, decisions)}
        for known in (self._states, *self._facts.values()):
            _forget(known, touched)
        for key, moments in self._moments.items():
            latest = decisions if key == LEDGER_KEY else store.members(key, self._settled)
            _with_moments(moments, latest)
        if self._titles is not None:
            self._titles |= _loose_titles(store, decisions)

    def _expire(self, oldest: float) -> None:
        self._drop([event_id for event_id, at in self._changed_at.items() if at <= oldest])
        for moments in self._moments.values():
            _forget(moments, [i for i, times in moments.items() if times[-1] <= oldest])
        if self._titles:
            _forget(self._titles, [title for title, at in self._titles.items() if at <= oldest])

    def _drop(self, ids: Collection[str]) -> None:
        _forget(self._changed_at, ids)
        for known in (self._states, *self._facts.values()):
            _forget(known, ids)


_catalogues: WeakKeyDictionary[Store, Catalogue] = WeakKeyDictionary()
_lock = threading.Lock()


@contextmanager
def catalogue_of(view: View) -> Iterator[Catalogue]:
    """Up to date, and this thread's alone."""
    with _lock:
        lease, roster = view.store.values([LEASE_KEY, ROSTER.key(ROSTER_ID)])
        catalogue, stamp = _catalogues.get(view.store), (view.settings, roster)
        if not (catalogue and catalogue.holds_for(view, stamp)):
            catalogue = _catalogues[view.store] = Catalogue(stamp)
        catalogue.catch_up(view, is_idle=not lease)
        yield catalogue


def _forget(known: dict[str, Any], ids: Iterable[str]) -> None:
    for event_id in ids:
        known.pop(event_id, None)


def _with_moments(moments: Moments, members: Iterable[tuple[str, float]]) -> Moments:
    for member, at in members:
        if (event := _event_in(member)) and at not in moments.get(event, ()):
            moments[event] = (*moments.get(event, ()), at)
    return moments


def _loose_titles(store: Store, members: Iterable[tuple[str, float]]) -> dict[str, float]:
    loose = {member: at for member, at in members if _WATCHED in member or not _event_in(member)}
    return {normalise(d.title): loose[member] for member, d in decisions_among(store, loose)}


def _event_in(member: str) -> str | None:
    found = _EVENT_FIELD.search(member)
    return found[1] if found else None
