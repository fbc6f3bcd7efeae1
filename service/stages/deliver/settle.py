"""Finds out what became of a send that had no clear outcome."""

from channels.channel import CannotTell, Receipt, SendError
from service.common.reasons import Reason, Text
from service.common.timing import OutOfTime
from service.context.jobs import Job
from service.stages.deliver.send_log import SendLog

_MAX_BLIND_RESENDS = 1


def settle(send_log: SendLog, job: Job) -> Job:
    """Raises `SendError` or `OutOfTime` if it has to stay in doubt for now."""
    run, destination, work = send_log.run, send_log.destination, job.work
    assert work.message
    parts = destination.channel.render(work.message)

    def look() -> Receipt | None:
        if work.address != destination.channel.address:
            raise CannotTell("the channel has another chat now")
        part, trail = (
            parts[min(len(work.post_ids), len(parts) - 1)],
            destination.trail(work.after_id),
        )
        return destination.channel.find(
            part, trail, lambda: destination.deadline.remaining > 0 and run.holds_lease()
        )

    try:
        receipt = destination.in_turn(look, lambda error: None)
    except CannotTell as why:
        return _unsettled(send_log, job, run.log.safe(why))
    except (SendError, OutOfTime) as error:
        if run.now - work.doubted_at < job.channel.max_age_hours * 3600:
            raise
        cause = error if isinstance(error, SendError) else Reason("late", "the passes had no time")
        late = Reason("not_looked_for", "it could not be looked for in time: {why}", why=cause)
        return send_log.given_up(job, run.log.safe(late))
    if receipt:
        return send_log.arrived(job, receipt, len(parts))
    template = "{doubt}; it was looked for, and had not arrived"
    return send_log.held(job, Reason("not_arrived", template, doubt=work.reason))


def _unsettled(send_log: SendLog, job: Job, why: Text) -> Job:
    if not send_log.run.settings.telegram.resend_unknown or job.work.doubts > _MAX_BLIND_RESENDS:
        return send_log.given_up(job, why)
    send_log.notify("resent", job, why)
    template = "{doubt}; it is sent again (telegram.resend_unknown), as {why}"
    return send_log.held(job, Reason("resend_unknown", template, doubt=job.work.reason, why=why))
