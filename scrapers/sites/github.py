from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from scrapers import Item, Lookup, Page, Route, Scraper
from scrapers.rows import heat, href, ranked, rows, text
from scrapers.scraper import mirrors
from scrapers.text import has_stop

if TYPE_CHECKING:
    from bs4 import Tag

_API = "https://api.github.com/repos/{}/readme"
_RAW = {"Accept": "application/vnd.github.raw+json"}
_REPOSITORY = re.compile(r"https?://github\.com/([\w-]+/[\w.-]+)/?")
# Enough to get past the badges.
_BYTES_READ = 30_000


def parse(page: Page) -> Iterator[Item]:
    return ranked(map(_repository, rows(page, "article.Box-row")))


def _repository(row: Tag) -> Item:
    name = href(row, "h2 a, h1 a").removeprefix("https://github.com").strip("/")
    stars = re.search(r"[\d,]+\s+stars?\s+(today|this)", row.get_text())
    return Item(
        title=name,
        url=f"https://github.com/{name}",
        heat=heat(stars[0]) if stars else None,
        description=text(row, ":scope > p"),
        category=text(row, "[itemprop=programmingLanguage]"),
    )


def lookup(url: str) -> Lookup | None:
    if not (found := _REPOSITORY.fullmatch(url)):
        return None
    return Lookup(_API.format(found[1]), headers=_RAW, parse=partial(_readme, found[1]))


def _readme(name: str, page: Page) -> Item:
    """Its sentences, without badges, headings, menus, tables and code."""
    from markdown_it import MarkdownIt

    markup = MarkdownIt().enable("table").render(page.body[:_BYTES_READ].decode(errors="ignore"))
    blocks = Page(markup.encode(), content_type="text/html; charset=utf-8").soup().select("p, li")
    leaves = (block for block in blocks if not block.select_one("p, li, pre"))
    texts = (block.get_text().strip() for block in leaves)
    return Item(title=name, description=" ".join(filter(has_stop, texts)))


SCRAPER = Scraper(
    labels={"zh": "GitHub", "en": "GitHub"},
    routes=(
        Route("page", "https://github.com/trending?since=daily"),
        *mirrors(
            "newsnow://github-trending-today",
            "dailyhot://github",
            "rsshub://github/trending/daily/any",
        ),
    ),
    parse=parse,
    lookup=lookup,
)
