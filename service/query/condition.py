"""How hotbrief is doing: the facts behind /status and the `status` tool."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from service.common.reasons import Reason, about
from service.context.view import View
from service.query.answers import last_report
from service.stages.alert.overdue import is_overdue
from service.stages.alert.storage import stored_state
from service.stages.alert.subjects import is_configured
from service.store.outbox import State, unfinished_work
from service.store.pause import Pause, pause_in
from service.store.reports import REPORT_INDEX, Report, Status

Verdict = Literal["paused", "unstarted", "overdue", "trouble", "well"]


@dataclass(frozen=True)
class ChannelDay:
    channel: str
    posted_today: int
    max_per_day: int
    waiting: int


@dataclass(frozen=True)
class Condition:
    verdict: Verdict
    last: Report | None
    """Of the last pass that has ended."""
    pause: Pause
    faults: tuple[Reason, ...]
    channels: tuple[ChannelDay, ...]


def condition_of(view: View) -> Condition:
    last = last_report(view)
    troubles = stored_state(view.store).troubles.items()
    faults = [about(name, t.fault) for name, t in troubles if is_configured(view.settings, name)]
    pause = pause_in(view.store)
    verdict = "paused" if pause.is_on else _verdict(view, last, bool(faults))
    return Condition(verdict, last, pause, tuple(faults), tuple(_channels(view)))


def _verdict(view: View, last: Report | None, has_faults: bool) -> Verdict:
    if not last:
        return "unstarted"
    starts = [at for _, at in view.store.members(REPORT_INDEX)]
    if is_overdue(starts, starts[-1], view.now, view.settings.alerts.no_trigger_minutes):
        return "overdue"
    return "trouble" if has_faults or last.status != Status.SUCCEEDED else "well"


def _channels(view: View) -> Iterator[ChannelDay]:
    for channel in view.settings.channels:
        waiting = sum(w.state != State.STALE for w in unfinished_work(view.store, channel.name))
        yield ChannelDay(
            channel.name, view.posted_today(channel.name), channel.max_per_day, waiting
        )
