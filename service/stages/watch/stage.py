"""Decides which of a channel's hits go out in this pass. One whose title has a post does not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from service.common.paging import pages
from service.common.reasons import Reason
from service.common.titles import normalise
from service.config.channels import ChannelSettings
from service.context.jobs import Job, open_hits
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.editorial.terms import quoted
from service.stages.novelty.hashes import load_hashes
from service.stages.select.dismissals import without_dismissed_hits
from service.stages.select.screening import allowance_in
from service.stages.select.selector import expired, quiet_reason
from service.stages.watch.sighting import forgetting
from service.store.outbox import State, Work, work_for, work_id
from service.store.pause import HELD_BY_PAUSE
from service.store.protocol import Write

_JOBS_PER_COMMIT = 1000
_ON_ITS_WAY = (State.WRITTEN, State.SENDING, State.DOUBTED)
_OUTLASTED = (State.WRITTEN, State.EXPIRED)
_UNWATCHED = Reason("unwatched", "the channel no longer watches it (watch, watch_file, exclude)")


def release_hits(run: Pass) -> None:
    """Once the pass's posts are written."""
    for channel in run.settings.channels:
        if jobs := open_hits(run, channel):
            _save(run, list(_released(run, channel, _still_watched(run, channel, jobs))))


def end_posted_hits(run: Pass) -> None:
    """Once the posts have had their turn. The hit of one that failed is shown after all."""
    for channel in run.settings.channels:
        waiting = [job for job in open_hits(run, channel) if job.work.state == State.PENDING]
        posts = _posts(run, channel, waiting)
        done = (job for job in waiting if _is_posted(posts.get(job.work.id)))
        _save(run, [(job, job.changed(State.MERGED)) for job in done])


def _still_watched(run: Pass, channel: ChannelSettings, jobs: Sequence[Job]) -> list[Job]:
    """The others end, so that taking out a word that floods the chat stops the flood."""
    screen = Screen(channel.watches, allowance_in(run, until_stopped=True))
    kept: list[Job] = []
    dropped: list[Job] = []
    for job in jobs:
        verdict = screen.judge([job.work.headline])
        is_wanted = verdict.group or verdict.undecided or not job.work.is_open
        (kept if is_wanted else dropped).append(job)
    _save(run, [(j, j.changed(State.FILTERED, reason=_UNWATCHED, message=None)) for j in dropped])
    return kept


def _released(
    run: Pass, channel: ChannelSettings, jobs: Sequence[Job]
) -> Iterator[tuple[Job, Job]]:
    """Each job, and what becomes of it."""
    written = without_dismissed_hits(run, [job for job in jobs if job.work.state == State.WRITTEN])
    late = [job for job in written if job.is_too_old(run.local_time) and not job.work.post_ids]
    yield from ((job, expired(job)) for job in late)
    taken = Counter(_group(job) for job in written) - Counter(map(_group, late))
    pending = _with_events(run, [job for job in jobs if job.work.state == State.PENDING])
    pending = without_dismissed_hits(run, pending)
    posts, pause = _posts(run, channel, pending), HELD_BY_PAUSE if run.is_paused else None
    # The newest first: a group that is always over its @N would else show only stale titles.
    for job in sorted(pending, key=lambda job: (-job.work.since, job.event.lead.rank or 0)):
        post = posts.get(job.work.id)
        if _is_posted(post):
            yield job, job.changed(State.MERGED)
        elif post and _names_the_word(run, post, _group(job)):
            yield job, job.changed(hold="post")
        elif hold := pause or _hold(run, job, taken[_group(job)]):
            is_late = job.is_too_old(run.local_time)
            yield job, expired(job) if is_late else job.changed(hold=hold.code, reason=hold)
        else:
            taken[_group(job)] += 1
            yield job, job.changed(State.WRITTEN, since=run.now, reason="")


def _hold(run: Pass, job: Job, taken: int) -> Reason | None:
    channel, name = job.channel, _group(job)
    if channel.quiet.holds(run.local_time):
        return quiet_reason(channel)
    limit = channel.watch_groups[name][1].limit if name in channel.watch_groups else None
    if limit and taken >= limit:
        template = "the {n} places of the group {group} were taken (watch_file)"
        return Reason("watch_file", template, n=limit, group=name)
    return None


def _with_events(run: Pass, jobs: Sequence[Job]) -> list[Job]:
    """A row below `top` has none."""
    keys = {job.work.id: [key for m in job.event.mentions for key in m.keys] for job in jobs}
    hashes = load_hashes(run.store, (key for own in keys.values() for key in own))

    def placed(job: Job) -> Job:
        assert job.work.hit
        event = next((hashes[key]["event"] for key in keys[job.work.id] if key in hashes), "")
        job = job.changed(hit=replace(job.work.hit, event=event))
        return replace(job, event=replace(job.event, id=event))

    return list(map(placed, jobs))


def _posts(run: Pass, channel: ChannelSettings, jobs: Sequence[Job]) -> dict[str, Work]:
    """By the hit's work: the post that is headed by its very title."""
    works = work_for(run.store, [channel.name], [job.event.id for job in jobs if job.event.id])
    return {
        job.work.id: post
        for job in jobs
        if (post := works.get(work_id(channel.name, job.event.id)))
        and normalise(post.headline) == normalise(job.work.headline)
    }


def _names_the_word(run: Pass, post: Work, group: str) -> bool:
    """Makes it do so, unless a copy of it may have left."""
    if not (post.message and post.state in _ON_ITS_WAY):
        return False
    if post.is_untried and not post.message.watched:
        run.commit(run.saving(replace(post, message=replace(post.message, watched=quoted(group)))))
        return True
    return bool(post.message.watched)


def _is_posted(post: Work | None) -> bool:
    is_out = post and post.is_told and post.state not in _ON_ITS_WAY
    return bool(is_out and post and post.message and post.message.watched)


def _group(job: Job) -> str:
    assert job.work.hit
    return job.work.hit.group


def _save(run: Pass, changes: Sequence[tuple[Job, Job]]) -> None:
    changed = [(old.work, job) for old, job in changes if job.work != old.work]
    for page in pages(changed, _JOBS_PER_COMMIT):
        run.commit(
            (write for old, job in page for write in _saving(run, old, job.work)),
            [d for old, job in page for d in run.held_or_ended(old, job.work, job.event)],
        )


def _saving(run: Pass, old: Work, work: Work) -> list[Write]:
    """A title that an outage or a change of words cost is shown when it is next listed."""
    is_missed = work.state == State.FILTERED or (old.state, work.state) == _OUTLASTED
    return [*run.saving(work), *[forgetting(run, work)] * (is_missed and not work.doubts)]
