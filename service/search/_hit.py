from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from scrapers._links import clean_link
from scrapers._text import one_line
from service._calls import CallError
from service._time import Deadline
from service._titles import terms

HITS_ASKED = 8
SNIPPET_LENGTH = 400
# The share of a query's terms that a hit must repeat. Half of a Chinese title's bigrams
# straddle two words and vanish with any rewording, so more would drop good hits.
_RELEVANT_SHARE = 0.3


@dataclass(frozen=True, kw_only=True)
class Snippet:
    """A search hit or an item's own text: one piece of evidence."""

    title: str
    text: str
    url: str
    site: str
    published: date | None = None

    def is_about(self, query: str) -> bool:
        wanted = terms(query)
        return len(wanted & terms(f"{self.title} {self.text}")) > _RELEVANT_SHARE * len(wanted)


Backend = Callable[[str, str, Deadline], list[Snippet]]
"""Takes a query and its language. Raises `CallError` or `OutOfTime`."""


def snippets(rows: Any, text_key: str, url_key: str = "url") -> list[Snippet]:
    """Clean a backend's rows, dropping those with no text or no usable link."""
    if not isinstance(rows, list):
        raise CallError("the answer holds no list of results")
    found = []
    for row in (row for row in rows if isinstance(row, dict)):
        fields = (row.get(key) for key in ("title", text_key, url_key, "source"))
        title, text, link, site = (field if isinstance(field, str) else "" for field in fields)
        if (url := clean_link(link)) and (text := one_line(text, SNIPPET_LENGTH)):
            site = one_line(site, 40) or (urlsplit(url).hostname or "").removeprefix("www.")
            found.append(Snippet(title=one_line(title, 200), text=text, url=url, site=site))
    return found
