"""Takes an edition from its snapshot to its message, over as many passes as that needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from channels.message import Message, Section, Sentence
from service.common.paging import pages
from service.common.parallel import in_parallel
from service.common.timing import Deadline, OutOfTime
from service.config.digests import DigestSettings
from service.context.run import Pass
from service.stages.digest.entries import key_points, plain_entry
from service.stages.digest.overview import Reviewer
from service.stages.digest.plan import OTHER, plan, sections_of
from service.stages.digest.steps import Steps
from service.stages.digest.writer import Writer
from service.store.digests import DigestItem, Edition, Stage

# The rest of the pass is kept for sending it.
_SHARE_OF_PASS = 0.8
_MAX_IDLE_PASSES = 2
# So that a call fits a small model's window.
_ITEMS_PER_CALL = 5
_HOSTED_CONTEXT_TOKENS = 32_000
_WORKERS = 10
_TITLES = {"zh": "每日简报", "en": "Daily digest"}

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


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
    filled = {title: members for title, members in sections.items() if members}
    points, is_partial = None, edition.lacks_research
    overviews: dict[str, tuple[Sentence, ...]] = {}
    if items and run.models.serves("heavy"):
        # An item with no evidence gets no line.
        writable = ([item for item in members if item.evidence] for members in filled.values())
        calls = [page for part in writable for page in pages(part, _ITEMS_PER_CALL)]
        results = _each(writer.entries, calls, deadline)
        entries |= {event: entry for result in results for event, entry in (result or {}).items()}
        points = writer.points(items, entries)
        if digest.overviews:
            reviewer = Reviewer(writer, entries, digest.overview_chars, _context_tokens(run))
            reviews = _each(lambda t: reviewer.overview(t, filled[t]), list(filled), deadline)
            overviews = dict(zip(filled, reviews, strict=True))
        is_partial |= None in (*results, points) or not all(overviews.values())
    is_unsorted = list(filled) == [OTHER[language]]
    shown = [
        Section(
            "" if is_unsorted else title,
            tuple(entries[item.event] for item in members),
            overviews.get(title, ()),
        )
        for title, members in filled.items()
    ]
    message = Message(
        headline=f"{_title(digest, language)} · {edition.date}",
        kind="digest",
        language=language,
        points=key_points(items, points or {}, language),
        sections=tuple(_numbered(shown) if any(overviews.values()) else shown),
        is_partial=is_partial,
    )
    order = tuple(item.event for members in filled.values() for item in members)
    return replace(edition, stage=Stage.DRAFT, message=message, order=order)


def _context_tokens(run: Pass) -> int:
    """The smallest window of those that may be asked."""
    local = (m for m in run.settings.models if m.kind == "ollama" and m.tier != "light")
    return min((model.context_tokens for model in local), default=_HOSTED_CONTEXT_TOKENS)


def _each(
    write: Callable[[_Task], _Result], tasks: Sequence[_Task], deadline: Deadline | None
) -> list[_Result]:
    """In the tasks' order. Raises `OutOfTime` unless all are done."""
    if not deadline:
        return list(map(write, tasks))
    done = dict(in_parallel(lambda at: write(tasks[at]), range(len(tasks)), _WORKERS, deadline))
    if len(done) < len(tasks):
        raise OutOfTime
    return [done[at] for at in range(len(tasks))]


def _numbered(sections: Sequence[Section]) -> Iterator[Section]:
    """Through the whole digest, so that a citation holds in whichever part it lands."""
    before = 0
    for section in sections:
        entries = (replace(e, number=n) for n, e in enumerate(section.entries, before + 1))
        cited = (replace(s, cites=tuple(before + n for n in s.cites)) for s in section.overview)
        yield replace(section, entries=tuple(entries), overview=tuple(cited))
        before += len(section.entries)


def _title(digest: DigestSettings, language: str) -> str:
    return digest.title or (_TITLES[language] if digest.name == "daily" else digest.name)
