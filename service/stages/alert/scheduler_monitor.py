"""Tells the operator when no pass starts, which no pass can do. It only watches."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from math import inf

from service.common.reasons import Reason, worded
from service.config.settings import DAY_SECONDS
from service.context.wiring import Services
from service.stages.alert.headlines import headline_of
from service.stages.alert.overdue import is_overdue
from service.stages.alert.routes import routes_of
from service.stages.alert.sending import NOTICES_KEPT, is_resting, send_owed
from service.stages.alert.state import Notice
from service.store.format import check_format
from service.store.pause import pause_in
from service.store.protocol import Claim, Conflict, Delete, StoreError
from service.store.reports import REPORT_INDEX
from service.store.table import Table

_LONGEST_PAUSE_SECONDS = 30
_LOOKS_PER_LIMIT = 10
# How soon new settings are noticed.
_NAP_SECONDS = 1
# So long between two looks means that the machine was asleep.
_ABSENT_SECONDS = 600
_SKEW_SECONDS = 300
_KEPT_SECONDS = 365 * DAY_SECONDS
# Not the passes' lease, which would turn a trigger away.
_TURN_KEY = "alert:scheduler-turn"
_TEMPLATES = {
    "trouble": "No pass has started for {minutes} min. Check that your scheduler (cron, Qinglong "
    "or Compose's trigger) is running, and see its log for a wrong address or token. "
    "If such a gap is intended, set alerts.no_trigger_minutes.",
    "recovered": "The scheduler starts passes again.",
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Told:
    silent_after: float | None = None
    """While an alert stands: when the last pass before it started, or 0 if none had."""
    owed: tuple[Notice, ...] = ()


_TOLD = Table("alert", _Told)


class SchedulerMonitor:
    def __init__(self, services: Services) -> None:
        self._follow(services)
        self._watching_since = self._looked_at = -inf

    def start(self, stop: threading.Event, current: Callable[[], Services]) -> None:
        """On a thread that nothing waits for: an alert that is cut off stays owed."""
        threading.Thread(
            target=self._watch, args=(stop, current), name="monitor", daemon=True
        ).start()

    def look(self) -> None:
        """Writes nothing while all is well, so an unused store stays empty for an import."""
        now = self._services.clock()
        # The scheduler is not blamed for a time when its calls could have left no trace.
        if not 0 <= now - self._looked_at <= _ABSENT_SECONDS:
            self._watching_since = now
        self._looked_at = now
        try:
            told = self._stored()
            if self._updated(told, now) != told or not all(is_resting(n, now) for n in told.owed):
                with suppress(Conflict), self._turn() as turn:  # else a replica is telling it
                    self._tell(turn, now)
        except StoreError as error:
            self._looked_at = -inf
            _log.debug("the scheduler cannot be watched: %s", error)

    def _follow(self, services: Services) -> None:
        self._services = services
        self._minutes = services.settings.alerts.no_trigger_minutes
        self._routes = routes_of(services)

    def _watch(self, stop: threading.Event, current: Callable[[], Services]) -> None:
        last = -inf
        while not stop.is_set():
            if (services := current()) is not self._services:
                self._follow(services)
            pause = min((self._minutes or inf) * 60 / _LOOKS_PER_LIMIT, _LONGEST_PAUSE_SECONDS)
            if self._minutes != 0 and time.monotonic() - last >= pause:
                try:
                    self.look()
                except Exception:  # even a bug must not end the watch
                    _log.exception("internal error")
                last = time.monotonic()
            stop.wait(min(pause, _NAP_SECONDS))

    def _stored(self) -> _Told:
        check_format(self._services.store)
        return _TOLD.get(self._services.store, "scheduler") or _Told()

    def _updated(self, told: _Told, now: float) -> _Told:
        # Passes from a time that is yet to come ran before the clock went back.
        latest = now + _SKEW_SECONDS
        starts = [at for _, at in self._services.store.members(REPORT_INDEX, high=latest)]
        if (told.silent_after or 0) > latest:
            told = replace(told, silent_after=now)
        last = max(starts, default=0)
        pause = pause_in(self._services.store)  # the scheduler may well be stopped for it
        since = max(last, self._watching_since, now if pause.is_on else min(pause.since, now))
        if told.silent_after is None and is_overdue(starts, since, now, self._minutes):
            return _Told(last, (*told.owed, self._notice("trouble", now - (last or since))))
        if told.silent_after is not None and last > told.silent_after:
            return _Told(None, (*told.owed, self._notice("recovered")))
        return told

    def _notice(self, kind: str, seconds: float = 0) -> Notice:
        language = self._services.settings.language
        detail = Reason(kind, _TEMPLATES[kind], minutes=max(round(seconds / 60), 1))
        return Notice(headline_of(kind, language), worded(detail, language), tuple(self._routes))

    def _tell(self, turn: Claim, now: float) -> None:
        before = self._stored()  # again, since a replica may just have had its turn
        told = self._updated(before, now)
        news = told.owed[len(before.owed) :]
        for notice in news:
            _log.warning("%s: %s", notice.headline, notice.detail)
        self._save(told, turn)  # first, so that a crash now does not lose it
        for name, route in self._routes.items():
            owed = send_owed(name, route, told.owed, now, _log.warning, has_news=bool(news))
            told = replace(told, owed=tuple(owed))
            self._save(told, turn)

    def _save(self, told: _Told, turn: Claim) -> None:
        owed = tuple(notice for notice in told.owed if self._routes.keys() & notice.routes)
        record = _TOLD.put("scheduler", replace(told, owed=owed[-NOTICES_KEPT:]), _KEPT_SECONDS)
        self._services.store.commit([record], turn)

    @contextmanager
    def _turn(self) -> Iterator[Claim]:
        """Raises `Conflict`. It lasts for a slow alert and its recovery on every route."""
        seconds = 2 * int(self._services.settings.telegram.timeout_seconds) + 30
        turn = Claim(_TURN_KEY, str(uuid.uuid4()), seconds)
        self._services.store.commit([turn])
        try:
            yield turn
        finally:
            self._services.store.commit([Delete(_TURN_KEY)], turn)
