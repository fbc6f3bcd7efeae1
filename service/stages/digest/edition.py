"""Takes an edition from its snapshot to its message, over as many passes as that needs."""

from dataclasses import replace
from datetime import date

from channels.message import Entry, Message, Section
from service.common.paging import pages
from service.common.parallel import in_parallel
from service.common.timing import Deadline, OutOfTime
from service.config.digests import DigestSettings
from service.context.run import Pass
from service.stages.digest.entries import key_points, plain_entry
from service.stages.digest.plan import OTHER, plan, sections_of
from service.stages.digest.steps import Steps
from service.stages.digest.writer import Writer
from service.store.digests import DigestItem, Edition, Stage

# The rest of the pass is kept for sending it.
_SHARE_OF_PASS = 0.8
_MAX_IDLE_PASSES = 2
# So that a call fits a small model's window.
_ITEMS_PER_CALL = 5
_WORKERS = 10
_TITLES = {"zh": "每日简报", "en": "Daily digest"}


def advance(run: Pass, digest: DigestSettings, edition: Edition) -> Edition:
    """A draft; or, if time ran out, the edition as far as it got."""
    deadline = run.deadline(_SHARE_OF_PASS) if edition.idle_passes < _MAX_IDLE_PASSES else None
    language, calls_before = digest.language or run.settings.language, len(run.models.calls)
    steps = Steps(run, edition, deadline)
    try:
        if edition.plan is None:
            edition = replace(edition, plan=plan(run, digest, edition.items, language, deadline))
        writer = Writer(steps, run.settings.wording(language), date.fromisoformat(edition.date))
        return _written(run, digest, edition, writer, deadline)
    except OutOfTime:
        has_moved = run.stop.is_set() or any(
            not call.error for call, _ in run.models.calls[calls_before:]
        )
        idle_passes = 0 if has_moved else edition.idle_passes + 1
        return replace(edition, failed_steps=tuple(sorted(steps.failed)), idle_passes=idle_passes)


def _written(
    run: Pass, digest: DigestSettings, edition: Edition, writer: Writer, deadline: Deadline | None
) -> Edition:
    language, items = writer.wording.language, edition.items
    sections: dict[str, list[DigestItem]] = {s.title: [] for s in sections_of(digest, language)}
    for item, title in zip(items, edition.plan or (), strict=True):
        sections.setdefault(title, []).append(item)
    entries = {item.event: plain_entry(item) for item in items}
    points, is_partial = None, False
    if items and run.models.serves("heavy"):
        results = _write_sections(writer, list(sections.values()), deadline)
        entries |= {event: entry for result in results for event, entry in (result or {}).items()}
        points = writer.points(items, entries)
        is_partial = None in (*results, points)
    filled = {title: members for title, members in sections.items() if members}
    is_unsorted = list(filled) == [OTHER[language]]
    message = Message(
        headline=f"{_title(digest, language)} · {edition.date}",
        kind="digest",
        language=language,
        points=key_points(items, points or {}, language),
        sections=tuple(
            Section("" if is_unsorted else title, tuple(entries[item.event] for item in members))
            for title, members in filled.items()
        ),
        is_partial=is_partial or edition.lacks_research,
    )
    order = tuple(item.event for members in filled.values() for item in members)
    return replace(edition, stage=Stage.DRAFT, message=message, order=order)


def _write_sections(
    writer: Writer, sections: list[list[DigestItem]], deadline: Deadline | None
) -> list[dict[str, Entry] | None]:
    """An item with no evidence is never shown to the model."""
    writable = ([item for item in members if item.evidence] for members in sections)
    calls = [page for part in writable for page in pages(part, _ITEMS_PER_CALL)]
    if not deadline:
        return list(map(writer.entries, calls))
    results = [result for _, result in in_parallel(writer.entries, calls, _WORKERS, deadline)]
    if len(results) < len(calls):
        raise OutOfTime
    return results


def _title(digest: DigestSettings, language: str) -> str:
    return digest.title or (_TITLES[language] if digest.name == "daily" else digest.name)
