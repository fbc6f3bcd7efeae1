"""Finds out what became of a send that had no clear outcome."""

from functools import partial

from channels.channel import CannotTell, Receipt, SendError
from service.common.reasons import Reason
from service.common.timing import OutOfTime
from service.stages.deliver.calling import attended
from service.stages.deliver.parcel import Parcel
from service.stages.deliver.send_log import SendLog

_MAX_BLIND_RESENDS = 1


def settle_blindly(send_log: SendLog, parcel: Parcel) -> Parcel:
    """If no search could tell, so that nothing is waited for. Otherwise it stays in doubt."""
    destination, work = send_log.destination, parcel.work
    try:
        _require_same_chat(send_log, parcel)
        destination.channel.require_findable(destination.trail(work.after_id))
    except CannotTell as why:
        return _unsettled(send_log, parcel, why)
    return parcel


def settle(send_log: SendLog, parcel: Parcel) -> Parcel:
    """Raises `SendError` or `OutOfTime` if it has to stay in doubt for now."""
    run, destination, work = send_log.run, send_log.destination, parcel.work
    parts = destination.render(parcel.message)

    def may_look() -> bool:
        return destination.deadline.remaining > 0 and run.holds_lease()

    def look() -> Receipt | None:
        _require_same_chat(send_log, parcel)
        part, trail = (
            parts[min(len(work.post_ids), len(parts) - 1)],
            destination.trail(work.after_id),
        )
        return attended(partial(destination.channel.find, part, trail), may_look, run.stop)

    try:
        receipt = destination.in_turn(look, lambda error: None)
    except CannotTell as why:
        return _unsettled(send_log, parcel, why)
    except (SendError, OutOfTime) as error:
        if work.doubted_at > (now := run.services.clock()):  # the clock has gone back
            send_log.save(parcel.changed(doubted_at=now))
        if run.now - work.doubted_at < parcel.channel.max_age_hours * 3600:
            raise
        cause = error if isinstance(error, SendError) else Reason("late", "the passes had no time")
        late = Reason("not_looked_for", "it could not be looked for in time: {why}", why=cause)
        return send_log.given_up(parcel, run.log.safe(late))
    if receipt:
        return send_log.arrived(parcel, receipt, len(parts))
    template = "{doubt}; it was looked for, and had not arrived"
    return send_log.held(parcel, Reason("not_arrived", template, doubt=work.reason))


def _require_same_chat(send_log: SendLog, parcel: Parcel) -> None:
    if parcel.work.address != send_log.destination.channel.address:
        raise CannotTell("the channel has another chat now")


def _unsettled(send_log: SendLog, parcel: Parcel, why: CannotTell) -> Parcel:
    run = send_log.run
    if not run.settings.telegram.resend_unknown or parcel.work.doubts > _MAX_BLIND_RESENDS:
        return send_log.given_up(parcel, run.log.safe(why))
    return send_log.resent(parcel, run.log.safe(why))
