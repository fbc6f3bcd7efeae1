"""Makes each story of a roundup a candidate of its own. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from service.common.titles import normalise
from service.context.jobs import Job
from service.events.conflicts import conflict
from service.events.headline import best_headline
from service.stages.digest.likeness import Likeness
from service.store.events import Event, part_id, stored_event
from service.store.table import fingerprint

# As sure as the merging of two feeds' entries.
_SAME_FROM = 0.42


def has_roundup(job: Job) -> bool:
    return any(mention.parts for mention in job.event.mentions)


def split_roundups(jobs: Sequence[Job]) -> list[Job]:
    """A story that another candidate tells too becomes one more mention of that candidate."""
    # The earliest telling gives a story its id.
    roundups = sorted(filter(has_roundup, jobs), key=lambda j: (j.event.first_seen, j.event.id))
    stories = [story for job in roundups for story in _stories(job)]
    kept = {job.event.id: rest for job in jobs if (rest := _without_roundups(job))}
    likeness = Likeness(job.event for job in (*kept.values(), *stories))
    for story in stories:
        near = (kept[other] for other in likeness.near(story.event.lead.title) if other in kept)
        if same := kept.get(story.event.id) or _same_news(story.event, list(near), likeness):
            mentions = (*same.event.mentions, *story.event.mentions)
            story = replace(same, event=replace(same.event, mentions=mentions))
        kept[story.event.id] = story
    return list(kept.values())


def _stories(job: Job) -> Iterator[Job]:
    for mention in job.event.mentions:
        for part in mention.parts:
            story = replace(
                mention,
                title=part.heading,
                description=part.text,
                parts=(part,),
                # The votes are for the whole article.
                points=None,
                heat=None,
            )
            name = part_id(job.event.id, fingerprint(normalise(part.heading)))
            work = replace(job.work, event=name, headline=part.heading)
            yield replace(job, work=work, event=Event(id=name, mentions=(story,)))


def _without_roundups(job: Job) -> Job | None:
    """Nor the same articles as another source lists them. None if nothing else is left."""
    if not (roundups := [mention for mention in job.event.mentions if mention.parts]):
        return job
    keys, titles = {key for m in roundups for key in m.keys}, {m.title for m in roundups}
    rest = tuple(m for m in job.event.mentions if keys.isdisjoint(m.keys) and m.title not in titles)
    if not rest:
        return None
    event = replace(job.event, mentions=rest)
    headline = job.work.headline if job.work.headline in event.titles else best_headline(event)
    return replace(job, event=event).changed(headline=headline)


def _same_news(story: Event, near: Sequence[Job], likeness: Likeness) -> Job | None:
    def alike(job: Job) -> float:
        return likeness.between(story.titles, job.event.titles)

    # Its own article's other stories are other news, however they are worded.
    siblings = part_id(stored_event(story.id), "")
    others = (job for job in near if not job.event.id.startswith(siblings))
    agreeing = (job for job in others if not conflict(story.lead.title, job.event.lead.title))
    best = max(agreeing, key=alike, default=None)
    return best if best and alike(best) >= _SAME_FROM else None
