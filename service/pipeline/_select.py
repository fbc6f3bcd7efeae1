"""Chooses, for each channel, the pending events that go out in this pass."""

from collections.abc import Sequence
from dataclasses import replace

from service.config._channels import ChannelSettings
from service.pipeline._categories import category_of
from service.pipeline._pass import Pass
from service.pipeline._queue import Job, open_jobs
from service.pipeline._score import score
from service.store._outbox import State, Work, posts_key

_DROPPED_BY_DEFAULT = ("entertainment", "sports")


def select(run: Pass) -> list[Job]:
    midnight = run.local_time.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    chosen: list[Job] = []
    for channel in run.settings.channels:
        jobs = open_jobs(run, channel)
        posted_today = len(run.store.members(posts_key(channel.name), midnight))
        picked, passed_over = choose(channel, jobs, posted_today, run.now)
        before = {job.work.id: job.work for job in jobs}
        changed = [job for job in (*picked, *passed_over) if job.work != before[job.work.id]]
        run.commit(
            (write for job in changed for write in run.saving(job.work)),
            [
                run.decision(channel.name, job.event, _outcome(job.work), job.work.reason)
                for job in changed
                if job.work.reason
            ],
        )
        chosen += picked
    run.counts["selected"] = len(chosen)
    return chosen


def choose(
    channel: ChannelSettings, jobs: Sequence[Job], posted_today: int, now: float
) -> tuple[list[Job], list[Job]]:
    """The jobs to write, best first, and those that end or are held, each with its reason."""
    picked: list[Job] = []
    passed_over: list[Job] = []
    live: list[Job] = []
    for job in jobs:
        ending = _ending(job, now)
        (passed_over if ending else live).append(job.changed(ending or job.work))

    written = sum(job.work.state == State.WRITTEN for job in live)
    first_places = channel.max_first_pass
    for job in sorted((job for job in live if job.work.state == State.PENDING), key=_priority):
        work = job.work
        if work.first_sighting:
            first_places -= 1
            work = replace(work, first_sighting=False, showcase=first_places >= 0)
            if not work.showcase:
                reason = "already listed when its source was first read (max_first_pass)"
                passed_over.append(job.changed(replace(work, state=State.BASELINE, reason=reason)))
                continue
        reason = _hold(job.changed(work), written + len(picked), posted_today)
        (passed_over if reason else picked).append(job.changed(replace(work, reason=reason)))
    return picked, passed_over


def _ending(job: Job, now: float) -> Work | None:
    channel, work = job.channel, job.work
    if work.state == State.SENDING or work.post_ids:
        return None
    if now - work.since > channel.max_age_hours * 3600:
        cause = f"; last held: {work.reason}" if work.reason else ""
        reason = f"not sent within {channel.max_age_hours:g} hours (max_age_hours){cause}"
        return replace(work, state=State.EXPIRED, reason=reason, message=None)
    if _is_dropped(job):
        reason = f"the category {category_of(job.event)} is off (categories)"
        return replace(work, state=State.FILTERED, reason=reason, message=None)
    return None


def _is_dropped(job: Job) -> bool:
    category = category_of(job.event)
    if job.channel.categories is None:
        return category in _DROPPED_BY_DEFAULT and not job.event.lead.subscription
    return category is not None and category not in job.channel.categories


def _hold(job: Job, taken: int, posted_today: int) -> str:
    channel = job.channel
    if not job.work.showcase and score(job.event) < (channel.min_score or 0):
        return f"its score {score(job.event):.2f} is below {channel.min_score:g} (min_score)"
    if posted_today + taken >= channel.max_per_day:
        return f"today's {channel.max_per_day} posts are spent (max_per_day)"
    if taken >= channel.max_per_pass:
        return f"the pass's {channel.max_per_pass} places were taken (max_per_pass)"
    return ""


def _priority(job: Job) -> tuple[float, ...]:
    # Work that has waited for a slow model goes first, or newer work could starve it.
    work, published = job.work, job.event.lead.published or 0
    return (-work.waits, -score(job.event), -published, work.since, work.place)


def _outcome(work: Work) -> str:
    return "held" if work.state == State.PENDING else work.state.value
