"""Finds out what became of a send that had no clear outcome."""

from channels._channel import CannotTell, Receipt, SendError
from service._time import OutOfTime
from service.delivery._records import Records
from service.pipeline._queue import Job

_MAX_BLIND_RESENDS = 1


def settle(records: Records, job: Job) -> Job:
    """Raises `SendError` or `OutOfTime` if it has to stay in doubt for now."""
    run, line, work = records.run, records.line, job.work
    assert work.message
    parts = line.channel.render(work.message)

    def look() -> Receipt | None:
        if work.address != line.channel.address:
            raise CannotTell("the channel has another chat now")
        part, trail = parts[min(len(work.post_ids), len(parts) - 1)], line.trail(work.after_id)
        return line.channel.find(
            part, trail, lambda: line.deadline.remaining > 0 and run.holds_lease()
        )

    try:
        receipt = line.in_turn(look, lambda error: None)
    except CannotTell as why:
        return _unsettled(records, job, run.safe(str(why)))
    except (SendError, OutOfTime) as error:
        if run.now - work.doubted_at < job.channel.max_age_hours * 3600:
            raise
        cause = str(error) or "the passes had no time"
        return records.given_up(job, run.safe(f"it could not be looked for in time: {cause}"))
    if receipt:
        return records.arrived(job, receipt, len(parts))
    return records.held(job, f"{work.reason}; it was looked for, and had not arrived")


def _unsettled(records: Records, job: Job, why: str) -> Job:
    run, work = records.run, job.work
    if not run.settings.telegram.resend_unknown or work.doubts > _MAX_BLIND_RESENDS:
        return records.given_up(job, why)
    run.news.append(("resent", f"{work.channel}: {job.event.lead.title} ({why})"))
    return records.held(job, f"{work.reason}; it is sent again (telegram.resend_unknown), as {why}")
