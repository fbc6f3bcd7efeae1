"""Finds out what became of a send that had no clear outcome."""

from functools import partial

from channels.channel import CannotTell, Receipt, SendError
from service.common.reasons import Reason
from service.common.timing import OutOfTime
from service.context.jobs import Job
from service.stages.deliver.calling import attended
from service.stages.deliver.send_log import SendLog

_MAX_BLIND_RESENDS = 1


def settle_blindly(send_log: SendLog, job: Job) -> Job:
    """If no search could tell, so that nothing is waited for. Otherwise it stays in doubt."""
    destination, work = send_log.destination, job.work
    try:
        _require_same_chat(send_log, job)
        destination.channel.require_findable(destination.trail(work.after_id))
    except CannotTell as why:
        return _unsettled(send_log, job, why)
    return job


def settle(send_log: SendLog, job: Job) -> Job:
    """Raises `SendError` or `OutOfTime` if it has to stay in doubt for now."""
    run, destination, work = send_log.run, send_log.destination, job.work
    parts = destination.render(work.message)

    def may_look() -> bool:
        return destination.deadline.remaining > 0 and run.holds_lease()

    def look() -> Receipt | None:
        _require_same_chat(send_log, job)
        part, trail = (
            parts[min(len(work.post_ids), len(parts) - 1)],
            destination.trail(work.after_id),
        )
        return attended(partial(destination.channel.find, part, trail), may_look, run.stop)

    try:
        receipt = destination.in_turn(look, lambda error: None)
    except CannotTell as why:
        return _unsettled(send_log, job, why)
    except (SendError, OutOfTime) as error:
        if work.doubted_at > (now := run.services.clock()):  # the clock has gone back
            send_log.save(job.changed(doubted_at=now))
        if run.now - work.doubted_at < job.channel.max_age_hours * 3600:
            raise
        cause = error if isinstance(error, SendError) else Reason("late", "the passes had no time")
        late = Reason("not_looked_for", "it could not be looked for in time: {why}", why=cause)
        return send_log.given_up(job, run.log.safe(late))
    if receipt:
        return send_log.arrived(job, receipt, len(parts))
    template = "{doubt}; it was looked for, and had not arrived"
    return send_log.held(job, Reason("not_arrived", template, doubt=work.reason))


def _require_same_chat(send_log: SendLog, job: Job) -> None:
    if job.work.address != send_log.destination.channel.address:
        raise CannotTell("the channel has another chat now")


def _unsettled(send_log: SendLog, job: Job, why: CannotTell) -> Job:
    run = send_log.run
    if not run.settings.telegram.resend_unknown or job.work.doubts > _MAX_BLIND_RESENDS:
        return send_log.given_up(job, run.log.safe(why))
    return send_log.resent(job, run.log.safe(why))
