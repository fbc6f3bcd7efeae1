"""Ranks a window's events, and says of each why it is in the digest or not."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from heapq import heappop, heappush

from channels.message import Link
from service.common.reasons import Reason, Text
from service.config.channels import ChannelSettings
from service.config.digests import DigestSettings
from service.config.filter import FilterSettings
from service.context.jobs import Job, job_for
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.events.headline import best_headline
from service.stages.enrich.evidence import evidence_for
from service.stages.select.scorer import UNKNOWN_CATEGORY, Appraisal, Scorer
from service.stages.select.screening import allowance_in, tell_of_patterns, too_slow
from service.store.briefs import WRITINGS, Writing, writing_id
from service.store.digests import EDITIONS, Candidate, DigestItem, Edition, Stage, edition_id
from service.store.events import EVENT_INDEX, EVENTS, Event
from service.store.outbox import Work

_RECENT_DAYS = 7
_TITLES_KEPT = 4
_LANGUAGES = ("zh", "en")


def gather(run: Pass, digest: DigestSettings, day: date, start: float, end: float) -> Edition:
    """A new edition, with nothing written yet."""
    reader = ChannelSettings.model_construct(
        **{key: getattr(digest, key) for key in FilterSettings.model_fields}
    )
    jobs = {job.event.id: job for job in _jobs(run, reader, start, end)}
    places = {event: place for place, event in enumerate(jobs)}
    told = _told_recently(run, digest, day)
    scorer = Scorer(
        channel=reader,
        sources=run.sources,
        now=run.local_time,
        ranked_lists=0,
        posted_today=0,
        relatives={event: job.event for event, job in jobs.items()},
        told=frozenset(told),
        category_of=run.category,
        screen=Screen(digest.keywords, allowance_in(run)),
    )

    chosen: dict[str, Job] = {}
    candidates: dict[str, Candidate] = {}

    def appraise(job: Job) -> Appraisal:
        # As it stood when it last grew: the morning's news is not staler than the evening's.
        now = datetime.fromtimestamp(job.event.last_grown, run.settings.zone)
        alike = chosen.keys() & job.event.resembles
        return replace(scorer, now=now, told=scorer.told | alike).appraise(job)

    def merit(event: str) -> tuple[float, float, int, str]:
        job = jobs[event]
        return -round(appraise(job).score.value, 4), -job.event.first_seen, places[event], event

    def consider(job: Job) -> None:
        appraisal = appraise(job)
        reason = _objection(job.event, appraisal, told, chosen)
        if not reason and len(chosen) == digest.max_items:
            reason = Reason("max_items", "{n} others scored higher (max_items)", n=digest.max_items)
        if not reason:
            chosen[job.event.id] = job
        score = round(appraisal.score.value, 2)
        candidates[job.event.id] = Candidate(
            event=job.event.id, title=job.event.lead.title, score=score, left_out=reason
        )

    queue = sorted(map(merit, jobs))
    while queue:
        *_, event = before = heappop(queue)
        if (after := merit(event)) > before:  # it resembles one that was chosen since
            heappush(queue, after)
            continue
        # A denial or a rescue takes the place of the news that it overturns.
        for member in (*jobs[event].event.later[::-1], event):
            if member in jobs and member not in candidates:
                consider(jobs[member])
    tell_of_patterns(run, f"keywords of digest {digest.name}", [scorer.screen])
    items = tuple(_items(run, list(chosen.values()), digest.language or run.settings.language))
    return Edition(
        name=digest.name,
        date=str(day),
        start=start,
        end=end,
        candidates=tuple(candidates.values()),
        items=items,
    )


def _jobs(run: Pass, reader: ChannelSettings, start: float, end: float) -> Iterator[Job]:
    """The events that grew in the window, as they were at its end."""
    changed = (event for event, _ in run.store.members(EVENT_INDEX, start))
    for event in EVENTS.load(run.store, changed).values():
        mentions = tuple(
            replace(mention, ranks=tuple(rank for rank in mention.ranks if rank[0] <= end))
            for mention in event.mentions
            if mention.first_seen <= end
        )
        if any(m.first_seen > start and reader.reads(m.source) and not m.backlog for m in mentions):
            work = Work(channel=reader.name, event=event.id, since=end)
            job = job_for(reader, work, replace(event, mentions=mentions))
            yield job.changed(headline=best_headline(job.event))


def _told_recently(run: Pass, digest: DigestSettings, day: date) -> dict[str, str]:
    """Events, each with the date of the edition that told it."""
    days = (day - timedelta(days=back) for back in range(1, _RECENT_DAYS + 1))
    editions = EDITIONS.load(run.store, (edition_id(digest.name, earlier) for earlier in days))
    released = (edition for edition in editions.values() if edition.stage == Stage.RELEASED)
    return {item.event: edition.date for edition in released for item in edition.items}


def _objection(
    event: Event, appraisal: Appraisal, told: Mapping[str, str], chosen: Mapping[str, Job]
) -> Text | None:
    if appraisal.veto or appraisal.lacks_category:
        return appraisal.veto or UNKNOWN_CATEGORY
    if appraisal.keywords.undecided:
        return too_slow([appraisal.keywords.undecided])
    # A development has an event of its own, so it is not among those that were told.
    if earlier := next((other for other in (event.id, *event.later) if other in told), None):
        return Reason("told_before", "the digest of {date} told it", date=told[earlier])
    if near := next((chosen[other] for other in event.story if other in chosen), None):
        return Reason("told", "its story is told under “{title}”", title=near.event.lead.title)
    return None


def _items(run: Pass, jobs: list[Job], language: str) -> Iterator[DigestItem]:
    def key(job: Job, written_in: str) -> str:
        return writing_id(job.event.id, written_in, job.unseen_sources)

    stored = WRITINGS.load(run.store, (key(job, other) for job in jobs for other in _LANGUAGES))
    for job in jobs:
        # Evidence serves in any language, and a brief only in its own.
        found = next(
            (stored[key(job, other)] for other in _LANGUAGES if key(job, other) in stored), None
        )
        own = Writing(found.evidence if found else tuple(evidence_for(run, job, (), language)))
        writing, category = stored.get(key(job, language), own), run.category(job.event)
        linked = next((mention for mention in job.event.mentions if mention.url), job.event.lead)
        yield DigestItem(
            event=job.event.id,
            titles=tuple(job.event.titles[:_TITLES_KEPT]),
            category=category.name if category else None,
            link=Link(run.settings.source_label(linked.source, language), linked.url),
            evidence=writing.evidence,
            summary=writing.brief.summary if writing.brief else "",
            cited=writing.brief.sources if writing.brief else (),
        )
