"""Chooses, for each channel, the pending events that go out in this pass."""

from collections.abc import Iterator, Sequence

from service.common.paging import pages
from service.common.reasons import Reason
from service.config.channels import ChannelSettings
from service.config.doubts import doubts_about
from service.context.jobs import Job, as_seen_by, open_jobs
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.stages.select.dismissals import without_dismissed
from service.stages.select.scorer import Scorer
from service.stages.select.screening import allowance_in, screened
from service.stages.select.selector import Selector
from service.stages.select.triage import triage
from service.store.events import EVENTS
from service.store.ledger import Decision
from service.store.outbox import work_for
from service.store.sources import CHECKPOINTS, checkpoint_id

# A list that is down for longer no longer raises the default floor.
_WORKING_WITHIN_SECONDS = 3 * 3600
_JOBS_PER_COMMIT = 2000


def select(run: Pass) -> list[Job]:
    """The jobs to write."""
    chosen: list[Job] = []
    run.log.warnings += map(str, doubts_about(run.settings))
    for channel in run.settings.channels:
        jobs = without_dismissed(run, open_jobs(run, channel))
        scorer = _scorer(run, channel, jobs)
        judged, held = screened(run, scorer, jobs)
        selector = Selector(scorer, triage(run, scorer, judged))
        before = {job.work.id: job for job in jobs}
        after = (*selector.picked, *selector.passed_over, *held)
        changed = [job for job in after if job.work != before[job.work.id].work]
        # The picked go last, so that a pass which stops midway gives out no place twice.
        for page in reversed(list(pages(changed, _JOBS_PER_COMMIT))):
            run.commit(
                (write for job in page for write in run.saving(job.work)),
                [d for job in page for d in _decisions(run, before[job.work.id], job)],
            )
        chosen += selector.picked
    run.log.counts["selected"] = len(chosen)
    return [job for job in chosen if not job.work.message]


def _scorer(run: Pass, channel: ChannelSettings, jobs: Sequence[Job]) -> Scorer:
    relatives = [other for job in jobs for other in job.event.relatives]
    events = EVENTS.load(run.store, relatives).values()
    works = work_for(run.store, [channel.name], relatives).values()
    return Scorer(
        channel=channel,
        sources=run.sources,
        now=run.local_time,
        ranked_lists=_ranked_lists(run, channel),
        posted_today=run.posted_today(channel.name),
        relatives={
            e.id: as_seen_by(channel, e) for e in events if any(map(channel.reads, e.sources))
        },
        told=frozenset(work.event for work in works if work.is_told),
        category_of=run.category,
        is_paused=run.is_paused,
        screen=Screen(channel.keywords, allowance_in(run, until_stopped=True)),
    )


def _ranked_lists(run: Pass, channel: ChannelSettings) -> int:
    lists = (
        s for s in run.settings.sources if channel.reads(s.name) and not s.scraper.subscription
    )
    sites = {checkpoint_id(source): source.site for source in lists}
    since = run.now - _WORKING_WITHIN_SECONDS
    checkpoints = CHECKPOINTS.load(run.store, sites)
    return len({sites[key] for key, last in checkpoints.items() if last.ranked_at > since})


def _decisions(run: Pass, before: Job, job: Job) -> Iterator[Decision]:
    work = job.work
    if job.event.lead != before.event.lead:
        reason = Reason("headline", "it is told under the title “{title}”", title=work.headline)
        yield run.decision(work.channel, job.event, "merged", reason, before.event.lead)
    yield from run.held_or_ended(before.work, work, job.event)
