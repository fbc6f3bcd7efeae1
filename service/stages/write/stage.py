"""Turns each selected event into a message: a brief, else a quotation, else the headline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from channels.message import Message
from service.common.parallel import in_parallel
from service.common.reasons import Reason
from service.common.timing import Deadline, OutOfTime
from service.context.jobs import Job
from service.context.run import Pass
from service.stages.enrich.evidence import evidence_for
from service.stages.enrich.searching import Findings
from service.stages.write.briefing import write_up
from service.stages.write.compose import compose
from service.store.briefs import WRITINGS, Writing, writing_id
from service.store.evidence import Snippet
from service.store.outbox import WORK, State, Work, work_id
from service.store.protocol import StoreError

_WORKERS = 32
_MAX_WAITS = 2
# The rest of the pass is kept for sends and alerts.
_SHARE_OF_PASS = 0.8
_WAITING = Reason("out_of_time", "search or the model ran out of time; it waits for the next pass")
_LATE = Reason("out_of_time", "search or the model did not finish within `pass_seconds`")


def write(run: Pass, jobs: Sequence[Job], findings: Mapping[str, Findings]) -> None:
    def key(job: Job) -> str:
        return writing_id(job.event.id, _language(run, job), job.unseen_sources)

    def evidence(job: Job) -> tuple[Snippet, ...]:
        return tuple(
            evidence_for(run, job, findings.get(job.work.id, Findings()).hits, _language(run, job))
        )

    def attempt(job: Job) -> Writing:
        return _attempt(run, job, evidence(job), deadline)

    deadline = run.deadline(_SHARE_OF_PASS)
    writings = WRITINGS.load(run.store, map(key, jobs))
    writings = {name: writing for name, writing in writings.items() if writing.drafts}
    ready = {key(job): job for job in jobs if key(job) not in writings and job.work.id in findings}
    for job, writing in in_parallel(attempt, list(ready.values()), _WORKERS, deadline):
        writings[key(job)] = writing
        run.commit([WRITINGS.put(key(job), writing, run.settings.retention_seconds)])
    if run.stop.is_set():
        return

    for place, job in enumerate(jobs):
        if key(job) in writings or job.work.waits >= _MAX_WAITS:
            writing = writings.get(key(job)) or Writing(evidence(job))
            message = compose(run, job.event, writing, _language(run, job))
            message = _addressed(run, job.work, message)
            work = job.work.to(
                State.WRITTEN,
                message=message,
                place=place,
                written_at=run.now,
                writing=writing.result,
            )
            run.commit(run.saving(work))
        else:
            work = replace(job.work, waits=job.work.waits + 1)
            run.commit(run.saving(work), [run.decision(work.channel, job.event, "held", _WAITING)])
        if key(job) not in writings:
            run.log.problem(_LATE)


def _attempt(run: Pass, job: Job, evidence: tuple[Snippet, ...], deadline: Deadline) -> Writing:
    try:
        return write_up(run, job.event, evidence, _language(run, job), deadline)
    except (OutOfTime, StoreError):
        raise
    except Exception as error:  # a bug that one event's text sets off must not hold up the rest
        title = job.event.lead.title
        run.log.problem(Reason("no_brief", "no brief for “{title}”: {why}", title=title, why=error))
        return Writing(evidence)


def _addressed(run: Pass, work: Work, message: Message) -> Message:
    original = work.reply_to and WORK.get(run.store, work_id(work.channel, work.reply_to))
    if original:
        return replace(message, id=work.id, kind="follow_up", follows=original.headline)
    return replace(message, id=work.id)


def _language(run: Pass, job: Job) -> str:
    return job.channel.language or run.settings.language
