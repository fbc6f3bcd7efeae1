"""How far the sends that an operator asked for have got, read from the present work."""

from dataclasses import dataclass
from typing import Literal

from service.common.reasons import Text
from service.context.view import View
from service.operator.actions import OperatorAction, queued_actions
from service.stages.select.selector import quiet_reason
from service.store.events import surviving_event
from service.store.outbox import State, Work, unfinished_work, work_for
from service.store.pause import HELD_BY_PAUSE, pause_in

_WORST_FIRST = ("failed", "unknown", "written", "sending", "dismissed", "sent")


@dataclass(frozen=True)
class Delivery:
    channel: str
    state: Literal["failed", "unknown", "written", "sending", "dismissed", "sent"]
    why: Text = ""
    can_resend: bool = False


def deliveries_of(view: View, event_id: str, channel: str = "") -> list[Delivery]:
    """Of an event or an edition; the worst first."""
    names = [channel] if channel else [channel.name for channel in view.settings.channels]
    found = (_delivery(view, work) for work in work_for(view.store, names, [event_id]).values())
    return sorted(found, key=lambda delivery: _WORST_FIRST.index(delivery.state))


def deliveries_for(view: View, asked: OperatorAction) -> list[Delivery]:
    if not (asked.sends and (event := surviving_event(view.store, asked.event))):
        return []
    return deliveries_of(view, event.id, asked.channel if asked.action == "post" else "")


def is_pass_owed(view: View) -> bool:
    """Whether the operator has asked for a send that no pass has tried, and one could make."""
    works = (w for c in view.settings.channels for w in unfinished_work(view.store, c.name))
    asked = (_delivery(view, work) for work in works if work.forced or work.is_digest)
    is_untried = any(delivery.state == "written" and not delivery.why for delivery in asked)
    return is_untried or any(action.sends for action in queued_actions(view.store))


def _delivery(view: View, work: Work) -> Delivery:
    if work.state in (State.SENT, State.STALE):
        return Delivery(work.channel, "sent")
    if work.state in (State.SENDING, State.DOUBTED):
        return Delivery(work.channel, "sending", work.reason)
    if work.state == State.UNKNOWN:
        return Delivery(work.channel, "unknown", work.reason)
    if work.state == State.DISMISSED:
        return Delivery(work.channel, "dismissed")
    if work.is_missed or work.state not in (State.PENDING, State.WRITTEN):
        return Delivery(work.channel, "failed", work.reason, work.is_missed)
    if pause_in(view.store).is_on:
        return Delivery(work.channel, "written", HELD_BY_PAUSE)
    channels = (c for c in view.settings.channels if c.name == work.channel and not work.forced)
    quiet = (quiet_reason(c) for c in channels if c.quiet.holds(view.local_time))
    return Delivery(work.channel, "written", next(quiet, work.reason))
