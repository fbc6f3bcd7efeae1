"""A destination with what is remembered about it: its pace, doubts, last ids and new place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from channels.channel import Channel, Moved, NotSent, Receipt, SendError, Trail
from channels.message import Message
from service.common.timing import Deadline, OutOfTime
from service.config.settings import DAY_SECONDS
from service.context.run import Pass
from service.stages.deliver.calling import as_send_error
from service.stages.deliver.outage import Outage
from service.stages.deliver.pace import pause_left, pausing
from service.store.pause import Paused
from service.store.protocol import Write
from service.store.table import Table

Result = TypeVar("Result")

_MAX_WAITS = 5
_IDS_KEPT = 100
_KEPT_SECONDS = 3000 * DAY_SECONDS


@dataclass(frozen=True)
class _Ids:
    known: tuple[int, ...] = ()
    sent: tuple[int, ...] = ()
    """Not those that were found later, which may be older than a post that is still in doubt."""


_IDS = Table("ids", _Ids)
_MOVES = Table("moved", str)


class Destination:
    def __init__(self, run: Pass, channel: Channel, deadline: Deadline) -> None:
        self._run = run
        self._configured = channel
        self.deadline = deadline
        place = _MOVES.get(run.store, channel.address)
        self.channel = channel.at(place) if place else channel

    @property
    def outage(self) -> Outage:
        """Read anew each time, as other channels may share the chat."""
        return Outage(self._run, self.channel)

    def render(self, message: Message) -> list[str]:
        """Raises only `SendError`."""
        try:
            return self.channel.render(message)
        except Exception as bug:
            raise as_send_error(bug) from bug

    def is_one_part(self, message: Message) -> bool:
        try:
            return len(self.render(message)) == 1
        except SendError:  # what is at fault fails once it is alone
            return False

    def if_answering(
        self, call: Callable[[], Result], on_wait: Callable[[NotSent], None]
    ) -> Result:
        """`in_turn`, for a call that readers would see. Raises `Paused`, also after a wait."""
        self._require_unpaused()
        outage = self.outage
        outage.require_open(self.deadline.remaining)

        def once_answered() -> Result:
            outage.require_answer()
            self._require_unpaused()
            return call()

        return self.in_turn(once_answered, on_wait)

    def in_turn(self, call: Callable[[], Result], on_wait: Callable[[NotSent], None]) -> Result:
        """Sits out flood waits for as long as the pass has time, and follows a move."""
        for _ in range(_MAX_WAITS):
            self.deadline.sleep(pause_left(self._run, self.channel.address))
            try:
                return call()
            except Moved as move:
                self._follow(move)
                on_wait(move)
            except NotSent as error:
                if error.retry_after_seconds is None:
                    raise
                self._run.commit([self.pause(error.retry_after_seconds)])
                on_wait(error)
        raise OutOfTime

    def pause(self, seconds: float = 0) -> Write:
        seconds = max(seconds, self.channel.seconds_between_posts)
        return pausing(self._run, self.channel.address, seconds)

    @property
    def last_id(self) -> int | None:
        return max(self._ids().known, default=None)

    def trail(self, before: int | None) -> Trail:
        ids = self._ids()
        later = (post_id for post_id in ids.sent if post_id > (before or 0))
        return Trail(before, min(later, default=None), ids.known)

    def noting(self, receipt: Receipt, was_found: bool) -> list[Write]:
        if not receipt.counts_up:
            return []
        ids, post_id = self._ids(), int(receipt.post_id)
        if not was_found and post_id <= max(ids.known, default=0):
            ids = _Ids()  # the name now belongs to a new chat
        sent = ids.sent if was_found else (*ids.sent, post_id)
        ids = _Ids((*ids.known, post_id)[-_IDS_KEPT:], sent[-_IDS_KEPT:])
        return [_IDS.put(self.channel.address, ids, _KEPT_SECONDS)]

    def _require_unpaused(self) -> None:
        if self._run.is_paused:
            raise Paused

    def _ids(self) -> _Ids:
        return _IDS.get(self._run.store, self.channel.address) or _Ids()

    def _follow(self, move: Moved) -> None:
        self._run.commit([_MOVES.put(self._configured.address, move.place, _KEPT_SECONDS)])
        self.channel = self._configured.at(move.place)
        self._run.log.news.append(("moved", f"{self._configured.address} → {move.place}"))
