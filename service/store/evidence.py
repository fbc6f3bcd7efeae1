from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, kw_only=True)
class Snippet:
    """A search hit or an item's own text: one piece of evidence."""

    title: str
    text: str
    url: str
    site: str
    published: date | None = None
