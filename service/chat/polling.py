"""Asks Telegram for commands: all the time under `serve`, and once in each pass of `run`."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from math import inf

from channels.attempt import in_background
from channels.channel import Contested, NotSent, SendError
from channels.message import Message
from service.chat.rivals import note_no_rival, note_rival
from service.common.reasons import about, worded
from service.context.run import Pass
from service.context.wiring import Services
from service.stages.alert.headlines import headline_of
from service.stages.alert.reminder import pause_reminder
from service.stages.alert.routes import to_chat
from service.store.format import check_format
from service.store.lease import POLLING_KEY, Lease
from service.store.protocol import Claim, Conflict, StoreError
from service.store.reports import REPORT_INDEX

# An order that has waited longer may no longer be meant.
_FRESH_SECONDS = 3600
# Proxies cut a connection that is idle for much longer.
_POLL_SECONDS = 25
_NAP_SECONDS = 1
_LONGEST_REST_SECONDS = 60
_STOP_CHECK_SECONDS = 0.1
_PARTING_SECONDS = 1
# Telegram may be out of reach, and the posts need the rest.
_SHARE_OF_PASS = 0.1

_log = logging.getLogger(__name__)


class Listener:
    """`current` gives the services, which may be replaced at any time."""

    def __init__(
        self, current: Callable[[], Services], stop: threading.Event, start_pass: Callable[[], None]
    ) -> None:
        self._current = current
        self._stop = stop
        self._start_pass = start_pass
        self._failures = 0

    @contextmanager
    def listening(self) -> Iterator[None]:
        thread = threading.Thread(target=self._listen, name="commands", daemon=True)
        thread.start()
        try:
            yield
        finally:
            thread.join(_PARTING_SECONDS)  # for the lease, which else only expires

    def _listen(self) -> None:
        while not self._stop.is_set():
            services, rest = self._current(), float(_NAP_SECONDS)
            try:
                if services.settings.alerts.commands:
                    with suppress(Conflict), _turn(services) as lease:  # else a replica polls
                        self._poll(services, lease)
            except Exception as error:  # even a bug must not end it
                rest = self._rest_after(error)
            self._stop.wait(rest)

    def _poll(self, services: Services, lease: Claim) -> None:
        """Until the settings change. It keeps its turn while Telegram fails."""

        def is_over() -> bool:
            return self._stop.is_set() or self._current() is not services

        while not is_over():
            services.store.commit([], lease)  # raises `Conflict` once the turn is lost
            try:
                _remind(services)
                has_news = _round(services, lease, _POLL_SECONDS, is_over, self._start_pass)
                self._failures, rest = 0, 0.0 if has_news else _NAP_SECONDS
            except SendError as error:
                rest = self._rest_after(error)
            until = time.monotonic() + rest
            while time.monotonic() < until and not is_over():
                self._stop.wait(_NAP_SECONDS)

    def _rest_after(self, error: Exception) -> float:
        if not isinstance(error, SendError | StoreError):
            _log.error("internal error", exc_info=error)
        elif not (self._failures or isinstance(error, Contested)):
            _log.warning("commands cannot be received: %s", error)
        self._failures = min(self._failures + 1, 20)
        asked = error.retry_after_seconds if isinstance(error, NotSent) else None
        return max(asked or 0, min(_NAP_SECONDS * 2.0**self._failures, _LONGEST_REST_SECONDS))


def poll_in_pass(run: Pass) -> None:
    """For those who run no `serve`. Whatever was typed since the last pass is fresh to them."""
    services = run.services
    if run.dry_run or not (services.is_one_off and run.settings.alerts.commands):
        return
    earlier = (at for name, at in run.store.members(REPORT_INDEX) if name != run.id)
    since = max(earlier, default=run.now)
    deadline = run.deadline(run.elapsed / run.settings.pass_seconds + _SHARE_OF_PASS)
    try:
        with suppress(Conflict), _turn(services) as lease:  # else `serve` is polling
            _round(services, lease, 0, lambda: not deadline.remaining, lambda: None, since)
    except SendError as error:
        run.log.warnings.append(str(about("alerts.commands", run.log.safe(error))))


def _round(
    services: Services,
    lease: Claim,
    wait_seconds: int,
    is_over: Callable[[], bool],
    start_pass: Callable[[], None],
    since: float = inf,
) -> bool:
    """Whether any update was new. What it leaves is not confirmed, and so comes again."""
    from service.chat.inbox import Inbox  # it loads Telegram's library

    inbox = Inbox(services, lease, start_pass)
    fetching = in_background(lambda: inbox.fetch(wait_seconds))
    while not (fetching.done() or is_over()):
        wait([fetching], _STOP_CHECK_SECONDS)
    if is_over():
        return False
    try:
        updates = fetching.result()
    except Contested as error:
        note_rival(services, error)
        raise
    note_no_rival(services.store)
    oldest = min(since, services.clock() - _FRESH_SECONDS)
    return sum(inbox.take(update, oldest) for update in updates if not is_over()) > 0


def _remind(services: Services) -> None:
    """Passes do too, but their scheduler may have been stopped for the pause."""
    if reminder := pause_reminder(services):
        language = services.settings.language
        detail = worded(reminder, language)
        to_chat(services, Message(headline=headline_of("paused", language), summary=detail))


@contextmanager
def _turn(services: Services) -> Iterator[Claim]:
    """Raises `Conflict` if someone else is polling."""
    check_format(services.store)
    claim = Claim(POLLING_KEY, str(uuid.uuid4()), services.settings.lease_seconds)
    lease = Lease(services.store, claim)
    try:
        yield claim
    finally:
        lease.release()
