"""An entry with its whole text, for those who keep it. Nothing else pays for that text."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrapers.item import Item
from scrapers.text import Paragraph

_TEXT_LENGTH = 100_000


@dataclass(frozen=True, kw_only=True)
class Article(Item):
    text: str
    """A line for each paragraph."""


def with_text(item: Item, paragraphs: Sequence[Paragraph]) -> Article:
    text = "\n".join(paragraph.text for paragraph in paragraphs)
    shown = text if len(text) <= _TEXT_LENGTH else f"{text[: _TEXT_LENGTH - 1]}…"
    return Article(**vars(item), text=shown)


def text_of(item: Item) -> str:
    """Empty unless its source is kept."""
    return item.text if isinstance(item, Article) else ""
