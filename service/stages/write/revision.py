"""Searches again for the posts that a failed search left bare, and rewrites them for an edit."""

from collections.abc import Mapping
from dataclasses import replace

from channels.message import Message
from service.common.reasons import Reason, about
from service.context.jobs import Job, job_for
from service.context.log import SEARCH, channel_subject
from service.context.run import Pass
from service.stages.enrich.searching import Findings, awake_engines
from service.stages.enrich.stage import enrich
from service.stages.write.compose import compose
from service.stages.write.writings import has_search_failed, is_bare, unbriefed, writings_for
from service.store.briefs import Writing
from service.store.events import EVENTS
from service.store.outbox import BARE_KEY, WORK, State, Work
from service.store.protocol import RemoveMember

_EVENTS_PER_PASS = 5
# The pause before a post's next try, so that tries grow rare and need no count.
_PAUSE_AS_SHARE_OF_AGE = 0.5


def revise(run: Pass) -> bool:
    """Whether any post now awaits an edit. It uses what time the new posts have left."""
    # Search that has failed once in this pass would fail again, and be blamed twice.
    if run.dry_run or run.log.checks.get(SEARCH) or not (jobs := _due(run)):
        return False
    findings = enrich(run, jobs)
    writings = writings_for(run, jobs, findings)
    works = [_tried(run, job, findings, writings.get(job.work.id)) for job in jobs]
    run.commit(w for work in works for w in (RemoveMember(BARE_KEY, work.id), *run.saving(work)))
    return any(work.state == State.STALE for work in works)


def _due(run: Pass) -> list[Job]:
    """The newest first. Those past mending leave the index."""
    ids = [name for name, at in run.store.members(BARE_KEY, high=run.now) if at < run.now]
    if not (ids and awake_engines(run)):
        return []
    works = sorted(WORK.load(run.store, ids).values(), key=lambda w: (-w.written_at, w.place))
    events = EVENTS.load(run.store, (work.event for work in works))
    channels = {channel.name: channel for channel in run.settings.channels}
    jobs = [
        job_for(channel, work, events[work.event])
        for work in works
        if work.event in events
        and (channel := channels.get(work.channel))
        and run.services.channels[work.channel].can_edit
        and work.is_revisable
        and run.now - work.written_at <= channel.max_age_hours * 3600
    ]
    if ended := set(ids) - {job.work.id for job in jobs}:
        run.commit(RemoveMember(BARE_KEY, name) for name in ended)
    chosen = list(dict.fromkeys(job.event.id for job in jobs))[:_EVENTS_PER_PASS]
    return [job for job in jobs if job.event.id in chosen]


def _tried(run: Pass, job: Job, findings: Mapping[str, Findings], writing: Writing | None) -> Work:
    """While it awaits another try, the post quotes what evidence there is."""
    if writing and _is_final(run, job, findings, writing):
        return _rewritten(run, job.changed(revise_after=0), writing)
    pause = _PAUSE_AS_SHARE_OF_AGE * (run.now - job.work.written_at)
    return _rewritten(run, job.changed(revise_after=run.now + pause), unbriefed(run, job, findings))


def _is_final(run: Pass, job: Job, findings: Mapping[str, Findings], writing: Writing) -> bool:
    """Neither search nor a model has failed in a way that another try could mend."""
    if is_bare(job, writing) and has_search_failed(job, findings):
        return False
    return bool(writing.drafts) or not (writing.evidence and run.models.serves("heavy"))


def _rewritten(run: Pass, job: Job, writing: Writing) -> Work:
    """A post cannot grow a second part, so a brief that is too long gives way to a quotation."""
    work, old = job.work, job.work.message
    assert old
    for version in (writing, Writing(writing.evidence)) if writing.evidence else ():
        new = compose(run, job.event, version, old.language)
        new = replace(
            new, id=old.id, kind=old.kind, follows=old.follows, listings=old.listings, tag=old.tag
        )
        new = replace(new, watched=old.watched)
        if new != old and _is_one_part(run, work.channel, new):
            reason = Reason("searched_again", "it was searched again; {how}", how=version.result)
            return run.outdated(replace(work, message=new, writing=version.result, revision=reason))
    return work


def _is_one_part(run: Pass, channel: str, message: Message) -> bool:
    try:
        return len(run.services.channels[channel].render(message)) == 1
    except Exception as bug:  # it costs only this edit
        run.log.problem(about(channel_subject(channel), bug))
        return False
