"""A stored edition of a digest. None is ever built for a question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from channels.message import Link, Message
from service.common.reasons import Invalid
from service.config.fields import suggestion
from service.context.view import View
from service.query.answers import check_limit, local
from service.query.words import MOST_CHARACTERS
from service.store.digests import EDITIONS, Edition, Stage, covers_of, days_of, edition_id
from service.store.events import stored_event


@dataclass(frozen=True)
class Overview:
    section: str
    text: str
    cites: tuple[int, ...]
    """The numbers of the entries that it rests on."""


@dataclass(frozen=True)
class DigestEntry:
    number: int | None
    section: str
    event: str | None
    title: str
    text: str
    is_quoted: bool
    sources: tuple[Link, ...]
    latest: Link | None
    """The story's last development, which may overturn the text."""


@dataclass(frozen=True)
class StoredEdition:
    date: str
    title: str
    is_draft: bool
    since: str
    until: str
    points: tuple[str, ...]
    overviews: tuple[Overview, ...]
    total: int
    entries: tuple[DigestEntry, ...]


@dataclass(frozen=True)
class Digest:
    names: tuple[str, ...]
    """Of all the configured digests."""
    name: str | None
    released: tuple[str, ...]
    """The dates of its editions, newest first."""
    drafts: tuple[str, ...]
    edition: StoredEdition | None


def stored_digest(view: View, name: str, day: str, limit: int) -> Digest:
    """By default the first digest's latest released edition. Raises `Invalid`.

    The operator may yet change or reject a draft, so that is given only for its own date.
    """
    check_limit(limit)
    names = tuple(digest.name for digest in view.settings.digests)
    name, day = _name(name.strip()[:MOST_CHARACTERS], names), _date(day.strip())
    ids = [edition_id(name, stored) for stored in days_of(view.store, name)]
    covers = [cover for cover in covers_of(view.store, ids) if cover.chosen]
    released = tuple(cover.date for cover in covers if cover.stage == Stage.RELEASED)
    drafts = tuple(cover.date for cover in covers if cover.stage == Stage.DRAFT)
    day = day or next(iter(released), "")
    found = EDITIONS.get(view.store, edition_id(name, day)) if day in released + drafts else None
    edition = _edition(view, found, found.message, limit) if found and found.message else None
    return view.services.discreet(Digest(names, name or None, released, drafts, edition))


def _name(name: str, names: Sequence[str]) -> str:
    if name and names and name not in names:
        template = "no digest is named `{name}`; {hint}"
        raise Invalid(template, name=name, hint=suggestion(name, names))
    return (name or names[0]) if names else ""


def _date(text: str) -> str:
    try:
        return text and str(date.fromisoformat(text))
    except ValueError:
        raise Invalid("date: write it as YYYY-MM-DD") from None


def _edition(view: View, edition: Edition, message: Message, limit: int) -> StoredEdition:
    entries = tuple(_entries(message, edition.order))
    return StoredEdition(
        date=edition.date,
        title=message.headline,
        is_draft=edition.stage == Stage.DRAFT,
        since=local(view, edition.start),
        until=local(view, edition.end),
        points=message.points,
        overviews=tuple(
            Overview(section.title, said.text, said.cites)
            for section in message.sections
            for said in section.overview
        ),
        total=len(entries),
        entries=entries[:limit],
    )


def _entries(message: Message, order: Sequence[str]) -> Iterator[DigestEntry]:
    events = map(stored_event, order)
    for section in message.sections:
        for entry in section.entries:
            yield DigestEntry(
                number=entry.number,
                section=section.title,
                event=next(events, None),
                title=entry.headline,
                text=entry.text,
                is_quoted=entry.is_quoted,
                sources=entry.sources,
                latest=entry.latest,
            )
