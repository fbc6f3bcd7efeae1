"""What each feed has listed: an index with a member for each entry, so a write is one change."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from service.store.protocol import AddMember, RemoveMember, Renew, Store, Write
from service.store.sources import SEEN_SECONDS, SOURCE_SECONDS
from service.store.table import fingerprint

_LISTED = 9e9
_MEMBER = re.compile(r"(\S* ){4}(-?\d+)? (\S* ){2}")
# Of the entries that have left a feed: a week's, within these bounds.
_LEAST_KEPT, _MOST_KEPT = 200, 10_000


class Traits(NamedTuple):
    """What may tell one entry from another. Mostly fingerprints, and "" where missing."""

    guid: str
    link: str
    page: str
    """The link without its host, signature and fragment."""
    date: str
    """Unix seconds."""
    text: str
    wording: str
    """The title, however it is spelled."""
    title: str

    @property
    def anchors(self) -> set[str]:
        return {self.guid, self.link} - {""}


class Known(NamedTuple):
    traits: Traits
    event: str = ""
    left_at: float = _LISTED

    @property
    def is_listed(self) -> bool:
        return self.left_at == _LISTED


def known_entries(store: Store, feeds: Sequence[str]) -> dict[str, list[Known]]:
    """By feed, in the order in which they left it."""
    found = zip(feeds, store.indexes(list(map(_key, feeds))), strict=True)
    return {feed: list(_parsed(store, feed, members)) for feed, members in found}


def relisting(
    feed: str, before: Sequence[Known], listed: Iterable[tuple[Known | None, Known]], now: float
) -> Iterator[Write]:
    """`listed` is each entry of the feed as it was known, and as it is now."""
    pairs = list(listed)
    recognised = {old for old, _ in pairs}
    gone = [e._replace(left_at=now) if e.is_listed else e for e in before if e not in recognised]
    recent = sum(entry.left_at > now - SEEN_SECONDS for entry in gone)
    kept = gone[-min(max(recent, _LEAST_KEPT), _MOST_KEPT) :]
    stored = {_member(entry): entry.left_at for entry in before}
    wanted = {_member(entry): entry.left_at for entry in (*kept, *(new for _, new in pairs))}
    key = _key(feed)
    yield from (RemoveMember(key, member) for member in stored.keys() - wanted.keys())
    for member, left_at in wanted.items():
        if stored.get(member) != left_at:
            yield AddMember(key, member, left_at, SOURCE_SECONDS)


def renewing(feed: str) -> Renew:
    return Renew(_key(feed), SOURCE_SECONDS)


def _key(feed: str) -> str:
    return f"entries:{fingerprint(feed)}"


def _member(entry: Known) -> str:
    return " ".join((entry.event, *entry.traits))


def _parsed(store: Store, feed: str, members: Iterable[tuple[str, float]]) -> Iterator[Known]:
    for member, left_at in members:
        event, *traits = member.split(" ", len(Traits._fields))
        if _MEMBER.match(member):
            yield Known(Traits(*traits), event, left_at)
        else:
            store.reject_member(_key(feed), member)
