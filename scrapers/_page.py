import json
from dataclasses import dataclass
from typing import Any

from bs4 import BeautifulSoup


@dataclass(frozen=True)
class Page:
    """A response, as a parser sees it."""

    body: bytes
    url: str = ""
    content_type: str = ""

    @property
    def is_json(self) -> bool:
        return self.body.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"[")

    def json(self) -> Any:
        return json.loads(self.body, strict=False)

    def soup(self) -> BeautifulSoup:
        charset = self.content_type.lower().partition("charset=")[2].strip("\"' ;")
        return BeautifulSoup(self.body, "lxml", from_encoding=charset or None)
