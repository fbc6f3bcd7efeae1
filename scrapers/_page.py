import json
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from bs4 import BeautifulSoup
from w3lib.encoding import html_to_unicode

MAX_ENTRIES = 1000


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
        return BeautifulSoup(self.text, "lxml")

    @cached_property
    def _json(self) -> Any:
        return json.loads(self.body.decode("utf-8-sig", "replace"), strict=False)
