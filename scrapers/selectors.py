"""Any HTML list, from CSS selectors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from scrapers.dates import read_date
from scrapers.errors import ScrapeError
from scrapers.item import Item
from scrapers.links import clean_link
from scrapers.page import Page
from scrapers.rows import heat, text

if TYPE_CHECKING:
    from bs4 import Tag


@dataclass(frozen=True, kw_only=True)
class Selectors:
    """`item` finds the rows; the others look inside a row."""

    item: str
    title: str = ""
    link: str = ""
    description: str = ""
    heat: str = ""
    date: str = ""

    def parse(self, page: Page) -> Iterator[Item]:
        soup = page.soup()
        declared = soup.select_one("base[href]")
        base = clean_link(str(declared["href"]), page.url.partition("?")[0]) if declared else ""
        rows = soup.select(self.item)
        items = (item for row in rows if (item := self._item(row, page, base)).title.strip())
        if (first := next(items, None)) is None:
            missed = "title" if rows else "item"
            raise ScrapeError("the layout has changed (`selectors.{k}` matches nothing)", k=missed)
        return chain([first], items)

    def _item(self, row: Tag, page: Page, base: str) -> Item:
        heading = row.select_one(self.title) if self.title else _anchor(row) or row
        anchor = _anchor(row.select_one(self.link) if self.link else heading) or _anchor(row)
        link = str(anchor["href"]) if anchor else ""
        date = row.select_one(self.date) if self.date else None
        return Item(
            title=heading.get_text() if heading else "",
            url=clean_link(link, base) if base else link,
            description=text(row, self.description) if self.description else "",
            heat=heat(text(row, self.heat)) if self.heat else None,
            published=read_date(date.get("datetime") or date.get_text(), page) if date else None,
        )


def _anchor(tag: Tag | None) -> Tag | None:
    """The link around the tag, or else the first one with text inside it."""
    if tag is None:
        return None
    inside = (anchor for anchor in tag.select("a[href]") if anchor.get_text().strip())
    return tag.css.closest("a[href]") or next(inside, None)
