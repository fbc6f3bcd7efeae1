import json
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scrapers.errors import TooLarge

# Here and in other parsers, libraries load on first use, so that only the worker holds them.
if TYPE_CHECKING:
    from bs4 import BeautifulSoup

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
    encoding: str = ""
    """The source's setting, which overrides what is declared."""
    server_date: str = ""
    """The `Date` header."""
    _keeps_texts: bool = False
    """Its entries are wanted whole, as `Article`s."""

    @property
    def is_json(self) -> bool:
        return self.body.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"[")

    @property
    def text(self) -> str:
        """In the declared encoding, or UTF-8. A bad byte costs only its own character."""
        return self._decoded[1]

    @property
    def charset(self) -> str:
        return "utf-8" if self.is_json and not self.encoding else self._decoded[0]

    def json(self) -> Any:
        return self._json

    def soup(self) -> "BeautifulSoup":
        from bs4 import BeautifulSoup

        if self.text.count("<") - self.text.count("</") > _MAX_ELEMENTS:
            raise TooLarge("the page has more than {n:,} elements", n=_MAX_ELEMENTS)
        return BeautifulSoup(self.text, "lxml")

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        from w3lib.encoding import html_to_unicode

        declared = f"text/plain; charset={self.encoding}" if self.encoding else self.content_type
        return html_to_unicode(declared, self.body)

    @cached_property
    def _json(self) -> Any:
        """JSON is UTF-8, whatever its server says."""
        text = self.text if self.encoding else self.body.decode("utf-8-sig", "replace")
        return json.loads(text, strict=False)
