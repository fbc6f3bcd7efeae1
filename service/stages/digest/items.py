"""A digest's chosen stories, each with all that is known of it."""

from collections.abc import Sequence
from dataclasses import replace

from channels.message import Link
from service.common.timing import Deadline
from service.context.jobs import Job
from service.context.run import Pass
from service.stages.digest.stories import Story
from service.stages.enrich.evidence import evidence_for
from service.stages.enrich.stage import enrich
from service.stages.write.writings import has_search_failed, is_bare
from service.store.briefs import WRITINGS, Writing, writing_id
from service.store.digests import DigestItem
from service.store.events import Event, Mention

_TITLES_KEPT = 4
_LANGUAGES = ("zh", "en")


def researched(
    run: Pass, stories: Sequence[Story], language: str, deadline: Deadline
) -> tuple[tuple[DigestItem, ...], bool]:
    """The items, and whether one has no evidence because search failed or had no time."""
    jobs = [story.lead.job for story in stories]
    writings = _known(run, jobs, language)
    bare = [job for job in jobs if is_bare(job, writings[job.event.id])]
    findings = enrich(run, bare, deadline) if bare else {}
    for job in (job for job in bare if job.work.id in findings):
        evidence = evidence_for(run, job, findings[job.work.id].hits, language)
        writings[job.event.id] = Writing(tuple(evidence))
    items = (_story_item(run, story, writings[story.lead.event.id], language) for story in stories)
    failed = (
        j for j in bare if has_search_failed(j, findings) and is_bare(j, writings[j.event.id])
    )
    return tuple(items), any(failed)


def _known(run: Pass, jobs: Sequence[Job], language: str) -> dict[str, Writing]:
    """By event. Evidence serves in any language, and a brief only in its own."""

    def key(job: Job, written_in: str) -> str:
        return writing_id(job.event.id, written_in, job.unseen_sources)

    stored = WRITINGS.load(run.store, (key(job, other) for job in jobs for other in _LANGUAGES))

    def known(job: Job) -> Writing:
        others = (stored[key(job, other)] for other in _LANGUAGES if key(job, other) in stored)
        found = next(others, None) or Writing(tuple(evidence_for(run, job, (), language)))
        return stored.get(key(job, language), replace(found, brief=None, drafts=()))

    return {job.event.id: known(job) for job in jobs}


def item_as_known(run: Pass, job: Job, language: str) -> DigestItem:
    """One event by itself, with no search."""
    return _item(run, [job.event], None, _known(run, [job], language)[job.event.id], language)


def _story_item(run: Pass, story: Story, writing: Writing, language: str) -> DigestItem:
    events = [member.event for member in (story.lead, *story.members)]
    category = story.lead.appraisal.category
    item = _item(run, events, story.latest, writing, language)
    return replace(item, category=category.name if category else None)


def _item(
    run: Pass, events: Sequence[Event], latest: Mention | None, writing: Writing, language: str
) -> DigestItem:
    def link(mention: Mention) -> Link:
        return Link(run.settings.source_label(mention.source, language), mention.url)

    event = events[0]
    rows: dict[str, Mention] = {}
    for member in events:
        for mention in member.mentions:
            rows.setdefault(mention.source, mention)
    return DigestItem(
        event=event.id,
        titles=tuple(event.titles[:_TITLES_KEPT]),
        category=None,
        link=link(next((mention for mention in event.mentions if mention.url), event.lead)),
        evidence=writing.evidence,
        summary=writing.brief.summary if writing.brief else "",
        cited=writing.brief.sources if writing.brief else (),
        sources=tuple(rows),
        listed=tuple(map(link, rows.values())),
        latest=Link(latest.title, latest.url) if latest else None,
    )
