"""An entry's fields, in the form in which they are compared."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from scrapers.item import Item
from scrapers.links import clean_link
from service.common.titles import normalise
from service.stages.novelty.keys import bare
from service.store.entries import Traits
from service.store.table import fingerprint

Clue = tuple[str, ...]
"""A field's name and value, and the title's wording if it counts only under that title."""

WITNESSES = ("guid", "link", "page", "date", "text")
_FINGERPRINT_LENGTH, _TITLE_LENGTH = 10, 120
_SIGNING = re.compile(
    r"[?&](?:[\w-]*(?:sig|sign|signature|token|timestamp|nonce|expires)|ts|auth_key)=[^&]*",
    re.IGNORECASE,
)


def traits_of(item: Item) -> Traits:
    link = item.relative_url or bare(item.url)
    return Traits(
        guid=_mark(bare(clean_link(item.guid)) or item.guid),
        link=_mark(link),
        page=_mark(_SIGNING.sub("", link.partition("#")[0].partition("/")[2])),
        date=f"{item.published.timestamp():.0f}" if item.published else "",
        text=_mark(item.description),
        wording=_mark(normalise(item.title)),
        title=item.title[:_TITLE_LENGTH],
    )


def clues_of(entry: Traits) -> Iterator[Clue]:
    yield "wording", entry.wording
    for name in WITNESSES:
        if value := getattr(entry, name):
            yield from ((name, value), (name, value, entry.wording))


def shared_clues(entries: Iterable[Traits]) -> set[Clue]:
    """What several entries have identifies none of them."""
    uses = Counter(clue for entry in entries for clue in clues_of(entry))
    return {clue for clue, count in uses.items() if count > 1}


def testimony(entry: Traits, old: Traits) -> Iterator[tuple[str, str, str]]:
    """Each field's name and two values. One that is missing on either side says nothing."""
    values = ((name, getattr(entry, name), getattr(old, name)) for name in WITNESSES)
    return filter(all, values)


def _mark(value: str) -> str:
    return value and fingerprint(value)[:_FINGERPRINT_LENGTH]
