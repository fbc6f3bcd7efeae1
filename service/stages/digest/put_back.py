"""Adds a story that was left out to the end of a draft, at once and with no model."""

from dataclasses import replace

from channels.message import Section
from service.config.digests import DigestSettings
from service.context.jobs import Job, job_for
from service.context.run import Pass
from service.stages.digest.entries import plain_entry
from service.stages.digest.items import item_as_known
from service.stages.digest.plan import OTHER
from service.stages.digest.pool import Window, jobs_in, reader_of
from service.store.digests import Edition
from service.store.events import surviving_event
from service.store.outbox import Work


def put_back(run: Pass, digest: DigestSettings, draft: Edition, event_id: str) -> Edition | None:
    """None if the event is gone."""
    assert draft.message
    if not (job := _job(run, digest, draft, event_id)):
        return None
    language, sections = draft.message.language, list(draft.message.sections)
    item = replace(item_as_known(run, job, language), event=event_id)
    entries = [entry for section in sections for entry in section.entries]
    entry = plain_entry(item)
    if entries and entries[-1].number:
        entry = replace(entry, number=len(entries) + 1)
    # Last, so that the overviews' citations keep their numbers.
    if not sections or sections[-1].title not in ("", OTHER[language]):
        sections.append(Section(OTHER[language], ()))
    sections[-1] = replace(sections[-1], entries=(*sections[-1].entries, entry))
    return replace(
        draft,
        candidates=tuple(
            replace(one, left_out=None) if one.event == event_id else one
            for one in draft.candidates
        ),
        items=(*draft.items, item),
        plan=(*(draft.plan or ()), OTHER[language]),
        order=(*draft.order, event_id),
        message=replace(draft.message, sections=tuple(sections)),
    )


def _job(run: Pass, digest: DigestSettings, draft: Edition, event_id: str) -> Job | None:
    reader = reader_of(run, digest)
    # A roundup's story exists only among these.
    for job in jobs_in(run, reader, Window(draft.start, draft.end)):
        if job.event.id == event_id:
            return job
    if not (event := surviving_event(run.store, event_id)):
        return None
    return job_for(reader, Work(channel=reader.name, event=event.id, since=draft.end), event)
