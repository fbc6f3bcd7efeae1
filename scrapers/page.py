import json
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from bs4 import BeautifulSoup
from w3lib.encoding import html_to_unicode

from scrapers.errors import TooLarge

MAX_ENTRIES = 1000
# A tree takes about 1 KB for each, and is slow to build.
_MAX_ELEMENTS = 50_000


@dataclass(frozen=True)
class Page:
    """A response, as a parser sees it."""

    body: bytes
    url: str = ""
    content_type: str = ""
    _: KW_ONLY
    fetched: datetime | None = None
    """None for a saved response."""
    zone: tzinfo = UTC
    """Of dates that name none."""
    max_entries: int = MAX_ENTRIES

    @property
    def is_json(self) -> bool:
        return self.body.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"[")

    @cached_property
    def text(self) -> str:
        """In the declared encoding, or UTF-8. A bad byte costs only its own character."""
        return html_to_unicode(self.content_type, self.body)[1]

    def json(self) -> Any:
        return self._json

    def soup(self) -> BeautifulSoup:
        if self.text.count("<") - self.text.count("</") > _MAX_ELEMENTS:
            raise TooLarge(f"the page has more than {_MAX_ELEMENTS:,} elements")
        return BeautifulSoup(self.text, "lxml")

    @cached_property
    def _json(self) -> Any:
        return json.loads(self.body.decode("utf-8-sig", "replace"), strict=False)
