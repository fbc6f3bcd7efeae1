"""After a doubtful send, a destination gets nothing until it answers a harmless call."""

from dataclasses import dataclass, replace
from typing import Any

from channels.channel import LONGEST_WAIT_SECONDS, Channel, NotSent, SendError
from service.context.run import Pass
from service.stages.deliver.calling import attended
from service.stages.deliver.pace import pause_left, pausing
from service.store.protocol import Delete, Write
from service.store.table import Table

# A second doubt shows that the destination answers the harmless call, and still fails sends.
_MISLED_FROM = 2
_RESTS = (30, 90, 180, 360)
"""From then on, after each post that may be lost, as multiples of `settle_seconds`."""


@dataclass(frozen=True)
class _Doubts:
    """A destination's doubtful sends since anything last arrived."""

    count: int = 0
    last_at: float = 0
    closed_in: str = ""
    """A pass that is not to try it again."""


_DOUBTS = Table("doubts", _Doubts)


class Outage:
    def __init__(self, run: Pass, channel: Channel) -> None:
        self._run = run
        self._channel = channel
        self._doubts = _DOUBTS.get(run.store, channel.address) or _Doubts()

    def doubting(self) -> list[Write]:
        """The chat then rests, so that a post which is only late comes before any other."""
        count, now = self._doubts.count + 1, self._run.services.clock()
        return [self._saving(count=count, last_at=now), self._resting(1)]

    def losing(self) -> list[Write]:
        """For when a doubt cannot be settled. Only a post can test the destination further."""
        if self._doubts.count < _MISLED_FROM:
            return []
        rest = _RESTS[min(self._doubts.count - _MISLED_FROM, len(_RESTS) - 1)]
        return [self._saving(closed_in=self._run.id), self._resting(rest)]

    def require_open(self, seconds_left: float) -> None:
        """Raises `NotSent` if the pass is not to wait for it."""
        is_misled = self._doubts.count >= _MISLED_FROM
        if is_misled and 0 < seconds_left <= pause_left(self._run, self._channel.address):
            raise NotSent(
                "{n} sends in a row had no clear answer, so posts wait", n=self._doubts.count
            )
        if self._doubts.closed_in == self._run.id:
            raise NotSent("it has not recovered since a doubtful send, so posts wait")

    def require_answer(self) -> None:
        """Raises `NotSent`."""
        run, channel, doubts = self._run, self._channel, self._doubts
        if not doubts.count or run.now - doubts.last_at > channel.patience_seconds:
            return
        is_misled = doubts.count >= _MISLED_FROM
        try:
            attended(lambda permit: channel.ping(is_misled, permit), run.holds_lease, run.stop)
        except SendError as error:
            if isinstance(error, NotSent) and error.retry_after_seconds is not None:
                raise
            last_at = min(doubts.last_at, run.services.clock())  # which may have gone back
            run.commit([self._saving(closed_in=run.id, last_at=last_at)])
            template = "posts wait until it answers again, after a doubtful send: {why}"
            raise NotSent(template, why=error) from None

    def _saving(self, **changes: Any) -> Write:
        doubts = replace(self._doubts, **changes)
        return _DOUBTS.put(self._channel.address, doubts, self._run.settings.retention_seconds)

    def _resting(self, times: int) -> Write:
        run, channel = self._run, self._channel
        rest = min(times * run.settings.telegram.settle_seconds, LONGEST_WAIT_SECONDS)
        seconds = max(rest, channel.seconds_between_posts, pause_left(run, channel.address))
        return pausing(run, channel.address, seconds)


def ending_outage(address: str) -> Write:
    """For when a part has arrived."""
    return Delete(_DOUBTS.key(address))
