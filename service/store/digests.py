"""Digests: each edition with the snapshot that it is written from."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from channels.message import Link, Message
from service.common.reasons import Text
from service.store.evidence import Snippet
from service.store.protocol import AddMember, Store, Write
from service.store.table import Table, fingerprint

DIGEST_PREFIX = "digest:"


class Stage(StrEnum):
    WRITING = "writing"
    DRAFT = "draft"
    """Written, and not handed to any channel."""
    RELEASED = "released"


@dataclass(frozen=True, kw_only=True)
class DigestItem:
    """An event that is in the digest, with all that was known of it."""

    event: str
    titles: tuple[str, ...]
    """The headline first."""
    category: str | None
    link: Link
    evidence: tuple[Snippet, ...]
    summary: str = ""
    """From its checked brief, if it has one."""
    cited: tuple[int, ...] = ()
    sources: tuple[str, ...] = ()
    """The names of those that list it, the headline's first."""
    listed: tuple[Link, ...] = ()
    """Its row in each of them."""
    latest: Link | None = None
    """The story's last development, under its title."""


@dataclass(frozen=True, kw_only=True)
class Candidate:
    event: str
    title: str
    score: float
    left_out: Text | None


@dataclass(frozen=True, kw_only=True)
class Edition:
    name: str
    date: str
    start: float
    end: float
    candidates: tuple[Candidate, ...]
    items: tuple[DigestItem, ...]
    """The best first."""
    lacks_research: bool = False
    """Search failed, or had no time, for an item with no evidence."""
    stage: Stage = Stage.WRITING
    plan: tuple[str, ...] | None = None
    """Each item's section."""
    failed_steps: tuple[str, ...] = ()
    idle_passes: int = 0
    """In a row, that ran out of time without finishing a step."""
    message: Message | None = None
    order: tuple[str, ...] = ()
    """The events of the message's entries."""

    @property
    def id(self) -> str:
        return edition_id(self.name, self.date)

    @property
    def version(self) -> str:
        """Changes with its text, so that an approval can name what was read."""
        return fingerprint(repr(self.message))


@dataclass(frozen=True, kw_only=True)
class Cover:
    """What a list shows of an edition, which with its candidates is slow to read."""

    name: str
    date: str
    stage: Stage
    headline: str
    """Empty until it is written."""
    is_partial: bool
    chosen: int
    candidates: int

    @property
    def id(self) -> str:
        return edition_id(self.name, self.date)


_COVERS = Table("cover", Cover)


@dataclass(frozen=True, kw_only=True)
class SlimEdition:
    """Read without its thousands of candidates, which are most of the cost."""

    date: str
    end: float
    items: tuple[DigestItem, ...]
    stage: Stage = Stage.WRITING
    message: Message | None = None


EDITIONS = Table("edition", Edition)
_SLIM_EDITIONS = Table("edition", SlimEdition)
EDITION_INDEX = "editions"
"""Their ids, by the end of their windows."""


def edition_id(name: str, date: object) -> str:
    """Also the id of the event that stands for it in the outbox."""
    return f"{DIGEST_PREFIX}{name}:{date}"


def days_of(store: Store, name: str) -> list[str]:
    """Those with an edition, newest first."""
    ids = (member for member, _ in store.members(EDITION_INDEX))
    days = (day for i in ids if i == edition_id(name, day := i.rpartition(":")[2]))
    return sorted(days, reverse=True)


def editions_at(
    stage: Stage, store: Store, name: str, days: Iterable[str]
) -> Iterator[SlimEdition]:
    """Those that are not empty. Each is loaded only when it is needed."""
    editions = (_SLIM_EDITIONS.get(store, edition_id(name, day)) for day in days)
    return (edition for edition in editions if edition and edition.stage == stage and edition.items)


def unreleased(store: Store, names: Collection[str]) -> list[Edition]:
    """Of the digests with these names, newest first."""
    newest = (member for member, _ in store.members(EDITION_INDEX)[::-1])
    own = [m for m in newest if m.removeprefix(DIGEST_PREFIX).rpartition(":")[0] in names]
    likely = (cover.id for cover in covers_of(store, own) if cover.stage != Stage.RELEASED)
    return [e for e in EDITIONS.load(store, likely).values() if e.stage != Stage.RELEASED]


def covers_of(store: Store, ids: Sequence[str]) -> list[Cover]:
    covers = _COVERS.load(store, ids)
    # An older release stored none.
    bare = EDITIONS.load(store, (edition for edition in ids if edition not in covers))
    covers |= {edition.id: _cover(edition) for edition in bare.values()}
    return [covers[edition] for edition in ids if edition in covers]


def _cover(edition: Edition) -> Cover:
    return Cover(
        name=edition.name,
        date=edition.date,
        stage=edition.stage,
        headline=edition.message.headline if edition.message else "",
        is_partial=bool(edition.message and edition.message.is_partial),
        chosen=len(edition.items),
        candidates=len(edition.candidates),
    )


def save_edition(edition: Edition, seconds: int) -> list[Write]:
    return [
        EDITIONS.put(edition.id, edition, seconds),
        _COVERS.put(edition.id, _cover(edition), seconds),
        AddMember(EDITION_INDEX, edition.id, edition.end, seconds),
    ]
