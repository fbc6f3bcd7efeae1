"""feedparser, kept from losing a feed to one bad entry."""

import io
import logging
import re
from typing import Any

import feedparser

from scrapers.errors import TooManyEntries
from scrapers.page import Page
from scrapers.references import mend_references
from scrapers.xml import is_cut_off, without_entities

_ENTRY = re.compile(r"(?=<(?:item|entry)[\s/>])")
_ENTRY_END = re.compile(r"</(?:item|entry)\s*>")
_CDATA_OR_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)

_log = logging.getLogger(__name__)


def parse_xml(page: Page) -> Any:
    """feedparser's result, less any entry that is cut off or makes it raise."""
    document = mend_references(without_entities(page.text))
    # feedparser would read `AT&T` as `AT&T;`.
    document = _CDATA_OR_BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", document)
    # Counted first, because parsing that many would take long.
    if len(_ENTRY.findall(document)) > page.max_entries:
        raise TooManyEntries(page.max_entries)
    if is_cut_off(document):
        # Half a title or link would be posted, and then again once it is whole.
        head, *entries = _ENTRY.split(document)
        document = head + "".join(filter(_ENTRY_END.search, entries))
    try:
        return _parsed(document)
    except Exception:  # its handlers for extensions, such as GeoRSS, trust their input
        head, *entries = _ENTRY.split(document)
        return _parsed(head + "".join(filter(_is_readable, entries)))


def _is_readable(entry: str) -> bool:
    try:
        _parsed(entry)
    except Exception as error:
        _log.warning("a feed's entry is left out (%s): %r", type(error).__name__, entry[:200])
        return False
    return True


def _parsed(document: str) -> Any:
    return feedparser.parse(
        io.BytesIO(document.encode()),  # bare text would be tried as a file name
        response_headers={"content-type": "application/xml; charset=utf-8"},
        # Seven times faster, and only the text is kept anyway.
        sanitize_html=False,
        resolve_relative_uris=False,
    )
