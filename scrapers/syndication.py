"""feedparser, kept from losing a feed to one bad entry."""

import io
import logging
import re
from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import Any

from scrapers.dates import read_date
from scrapers.newest import newest
from scrapers.page import Page
from scrapers.references import mend_references
from scrapers.xml import is_cut_off, without_doctype, without_entities

_CDATA_OR_ENTRY = re.compile(r"<!\[CDATA\[.*?\]\]>|(<(?:item|entry)[\s/>])", re.DOTALL)
_CDATA_OR_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_ENTRY_END = re.compile(r"</(?:item|entry)\s*>")
_DATES = [
    re.compile(rf"<(?:\w+:)?(?:{names})>\s*(?:<!\[CDATA\[)?([^<\]]*)", re.IGNORECASE)
    for names in ("pubDate|published|issued", "updated|date|modified")
]

_log = logging.getLogger(__name__)


def parse_xml(page: Page) -> Any:
    """feedparser's result for the newest entries, less any that is cut off or makes it raise."""
    document = mend_references(without_entities(without_doctype(page.text)))
    # feedparser would read `AT&T` as `AT&T;`.
    document = _CDATA_OR_BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", document)
    head, entries, tail = _parts(document)
    if is_cut_off(document):
        # Half a title or link would be posted, and then again once it is whole.
        entries, tail = list(filter(_ENTRY_END.search, entries)), ""
    del document
    # Chosen first, because parsing them all would take long.
    entries = newest(entries, partial(_date, page), page.max_entries)
    try:
        return _parsed(head, *entries, tail)
    except MemoryError:
        raise
    except Exception:  # its handlers for extensions, such as GeoRSS, trust their input
        return _parsed(head, *filter(_is_readable, entries), tail)


def _parts(document: str) -> tuple[str, list[str], str]:
    """What comes before the entries, each of them, and what comes after."""
    starts = [found.start() for found in _CDATA_OR_ENTRY.finditer(document) if found[1]]
    if not starts:
        return document, [], ""
    end = max((found.end() for found in _ENTRY_END.finditer(document, starts[-1])), default=None)
    entries = [document[start:stop] for start, stop in pairwise([*starts, end])]
    return document[: starts[0]], entries, document[end:] if end else ""


def _date(page: Page, entry: str) -> datetime | None:
    found = next(filter(None, (pattern.search(entry) for pattern in _DATES)), None)
    return read_date(found[1], page) if found else None


def _is_readable(entry: str) -> bool:
    try:
        _parsed(entry)
    except Exception as error:
        _log.warning("a feed's entry is left out (%s): %r", type(error).__name__, entry[:200])
        return False
    return True


def _parsed(*parts: str) -> Any:
    import feedparser

    return feedparser.parse(
        io.BytesIO(b"".join(part.encode() for part in parts)),  # text would be tried as a file name
        response_headers={"content-type": "application/xml; charset=utf-8"},
        # Seven times faster, and only the text is kept anyway.
        sanitize_html=False,
        resolve_relative_uris=False,
    )
