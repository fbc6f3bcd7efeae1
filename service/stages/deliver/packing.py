"""Which parcel is next, and how many others share its message. Pure.

A batch never has two parts, so each of its jobs has either arrived or not.
"""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Sequence
from math import inf

from channels.message import Message
from service.context.jobs import Job
from service.stages.deliver.parcel import Parcel, batch_of


def next_parcel(
    due: Sequence[Parcel], unsent: Container[str], fits: Callable[[Message], bool]
) -> Parcel | None:
    """A reply waits for the `unsent` subject that it answers, or follows it in one batch."""
    queue = sorted(due, key=_turn)
    first = next((parcel for parcel in queue if _is_free(parcel, unsent)), None)
    if not (first and _may_share(first)):
        return first
    alike = [p.jobs[0] for p in queue if _may_share(p) and bool(p.work.hit) == bool(first.work.hit)]
    jobs = list(_originals_first(alike, unsent))
    count = _most(len(jobs), lambda count: fits(batch_of(jobs[:count]).message))
    return batch_of(jobs[:count]) if count > 1 else first


def _turn(parcel: Parcel) -> tuple[float, ...]:
    """A message cut short goes on first, and one that has failed before goes last."""
    work, rank = parcel.work, parcel.jobs[0].event.lead.rank
    order = (work.place, rank or inf) if work.hit else (work.written_at or work.since, work.place)
    return not work.post_ids, work.doubts + work.rejections, not work.hit, *order


def _is_free(parcel: Parcel, unsent: Container[str]) -> bool:
    answered = {job.work.reply_to for job in parcel.jobs} - {j.work.subject for j in parcel.jobs}
    return not any(subject in unsent for subject in answered)


def _may_share(parcel: Parcel) -> bool:
    work = parcel.work
    return work.is_untried and bool(work.hit or (parcel.channel.batch and not work.is_digest))


def _originals_first(jobs: Sequence[Job], unsent: Container[str]) -> Iterator[Job]:
    ready = [job for job in jobs if job.work.reply_to not in unsent]
    while ready:
        yield from ready
        subjects = {job.work.subject for job in ready}
        ready = [job for job in jobs if job.work.reply_to in subjects]


def _most(total: int, fits: Callable[[int], bool]) -> int:
    """At least one. It counts up from few, as thousands may wait and rendering them is slow."""
    least = 1
    while least < total and fits(min(2 * least, total)):
        least = min(2 * least, total)
    between = range(least + 1, min(2 * least, total))
    return least + bisect_left(between, True, key=lambda count: not fits(count))
