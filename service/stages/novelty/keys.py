"""An item's keys, by which sources meet. The first changes with its title; then link and guid."""

from collections import Counter
from collections.abc import Sequence

from scrapers.item import Item
from scrapers.links import clean_link
from service.common.titles import normalise
from service.store.table import fingerprint


def row_keys(rows: Sequence[Item]) -> list[tuple[str, ...]]:
    # The link carries a row across routes that word its title differently.
    pairs = [(normalise(row.title), bare(row.url)) for row in rows]
    titles_at = Counter(link for _, link in set(pairs))
    return [
        (fingerprint("title", title), fingerprint("link", link))
        if link and titles_at[link] == 1
        else (fingerprint("title", title),)
        for title, link in pairs
    ]


def entry_keys(source: str, entries: Sequence[Item]) -> list[tuple[str, ...]]:
    # Some feeds give every entry the same link or guid. A key that different entries share
    # identifies none of them; the same entry listed twice is not different.
    dates = {(e.guid, e.url, e.title): e.published for e in entries if e.guid}
    selves = [
        (
            _place(source, e),
            normalise(e.title),
            str(dates.get((e.guid, e.url, e.title), e.published)),
        )
        for e in entries
    ]
    candidates = [_candidates(source, entry) for entry in entries]
    owners = {(key, self) for keys, self in zip(candidates, selves, strict=True) for key in keys}
    uses = Counter(key for key, _ in owners)
    return [
        (
            keys[0] if uses[keys[0]] == 1 else fingerprint("entry", source, *self),
            *(key for key in keys[1:] if uses[key] == 1),
        )
        for keys, self in zip(candidates, selves, strict=True)
    ]


def _candidates(source: str, entry: Item) -> list[str]:
    # Still there when a link turns out to be shared, or a guid changes with each fetch.
    keys = [fingerprint("titled", _place(source, entry), normalise(entry.title))]
    if entry.url and not entry.guid_decides:
        keys.append(fingerprint("link", bare(entry.url)))
    if permalink := clean_link(entry.guid):
        keys.append(fingerprint("link", bare(permalink)))
    elif entry.guid:
        keys.append(fingerprint("guid", source, entry.guid))
    return list(dict.fromkeys(keys))


def _place(source: str, entry: Item) -> str:
    """What tells the entry from another with the same title."""
    if entry.guid_decides:
        return f"{source} {entry.guid}"
    if entry.relative_url:  # without the host, which changes when the feed moves
        return f"{source} {entry.relative_url}"
    return bare(entry.url) or source


def bare(link: str) -> str:
    return link.partition("://")[2].removeprefix("www.").rstrip("/")
