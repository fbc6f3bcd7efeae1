import json
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from bs4 import BeautifulSoup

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

    def json(self) -> Any:
        return self._json

    def soup(self) -> BeautifulSoup:
        charset = self.content_type.lower().partition("charset=")[2].strip("\"' ;")
        return BeautifulSoup(self.body, "lxml", from_encoding=charset or None)

    @cached_property
    def _json(self) -> Any:
        return json.loads(self.body, strict=False)
