"""Turns each selected event into a message: a brief, else a quotation, else the headline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from service.common.reasons import Reason
from service.context.jobs import Job
from service.context.run import Pass
from service.stages.enrich.searching import Findings, awake_engines
from service.stages.select.score import is_major
from service.stages.write.compose import compose
from service.stages.write.writings import (
    has_search_failed,
    is_bare,
    language_of,
    unbriefed,
    writings_for,
)
from service.store.briefs import Writing
from service.store.outbox import WORK, State, Work, work_id

_MAX_WAITS = 2
_WAITING = Reason("out_of_time", "search or the model ran out of time; it waits for the next pass")
_LATE = Reason("out_of_time", "search or the model did not finish within `pass_seconds`")
_AWAITING_SEARCH = Reason("search_failed", "search failed; it waits for the next pass")
_SEARCH_FAILED = Reason("search_failed", "it has no evidence, as search failed")


def write(run: Pass, jobs: Sequence[Job], findings: Mapping[str, Findings]) -> None:
    writings = writings_for(run, jobs, findings)
    if run.stop.is_set():
        return
    places = _places(jobs)
    for job in jobs:
        if is_late := job.work.id not in writings:
            run.log.problem(_LATE)
        writing = writings.get(job.work.id) or unbriefed(run, job, findings)
        lacks_search = is_bare(job, writing) and has_search_failed(job, findings)
        result = _SEARCH_FAILED if lacks_search else writing.result
        should_wait = _should_await_search(run, job, jobs) if lacks_search else is_late
        if should_wait and job.work.waits < _MAX_WAITS:
            reason = _WAITING if is_late else _AWAITING_SEARCH
            _record(run, job.changed(waits=job.work.waits + 1, reason=reason), "held")
        elif is_bare(job, writing) and _needs_evidence(job):
            reason = Reason("without_evidence", "{why} (without_evidence)", why=result)
            _record(run, job.changed(State.FILTERED, reason=reason), "filtered")
        else:
            is_mendable = lacks_search and run.services.channels[job.channel.name].can_edit
            job = job.changed(writing=result, revise_after=run.now * is_mendable)
            job = job.changed(place=places[job.work.id])
            run.commit(run.saving(_written(run, job, writing)))


def _places(jobs: Sequence[Job]) -> dict[str, int]:
    """Who has waited longest, then the best. A feed's entries fill its places oldest first."""
    places, feeds = {}, defaultdict(list)
    for place, job in enumerate(sorted(jobs, key=lambda job: job.work.since)):
        places[job.work.id] = place
        if entry := next((m for m in job.event.mentions if m.subscription and m.published), None):
            feeds[job.channel.name, entry.source].append((entry.published, place, job.work.id))
    for entries in feeds.values():
        for (_, place, _), (_, _, work) in zip(entries, sorted(entries), strict=True):
            places[work] = place
    return places


def _should_await_search(run: Pass, job: Job, jobs: Sequence[Job]) -> bool:
    # A dry run has no next pass, so it would never show anything.
    if job.work.forced or run.dry_run or not awake_engines(run):
        return False
    if _needs_evidence(job):  # not to wait is to be dropped, however urgent it is
        return True
    # Its follow-up would otherwise overtake it.
    is_answered = any(j.channel == job.channel and j.work.reply_to == job.event.id for j in jobs)
    return not (is_answered or is_major(job.event, run.sources))


def _needs_evidence(job: Job) -> bool:
    return job.channel.without_evidence == "skip" and not job.work.forced


def _record(run: Pass, job: Job, outcome: str) -> None:
    work = job.work
    run.commit(run.saving(work), [run.decision(work.channel, job.event, outcome, work.reason)])


def _written(run: Pass, job: Job, writing: Writing) -> Work:
    work = job.work
    message = replace(compose(run, job.event, writing, language_of(run, job)), id=work.id)
    original = work.reply_to and WORK.get(run.store, work_id(work.channel, work.reply_to))
    if original and original.message:
        message = replace(message, kind="follow_up", follows=original.message.headline)
    else:  # what it answers was chosen with it, and then skipped or held
        work = replace(work, reply_to="")
    return work.to(State.WRITTEN, message=message, written_at=run.now)
