"""What site parsers share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from scrapers.errors import ScrapeError
from scrapers.item import Item
from scrapers.page import Page

if TYPE_CHECKING:
    from bs4 import Tag

_FIGURE = re.compile(r"(\d{1,18}(?:\.\d+)?)\s*([万亿]?)")
_MAGNITUDES = {"": 1, "万": 10**4, "亿": 10**8}


def ranked(items: Iterable[Item]) -> Iterator[Item]:
    """Ranked by position."""
    return (replace(item, rank=rank) for rank, item in enumerate(items, 1))


def checked(page: Page, key: str, success: object) -> Any:
    """The page's JSON, unless its status field reports an error."""
    answer = page.json()
    if str(status := answer.get(key, success)) != str(success):
        raise ScrapeError("the site answered with error {status}", status=str(status)[:40])
    return answer


def dig(value: Any, *keys: str) -> Any:
    """An optional value inside nested JSON, or an empty string."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return "" if value is None else value


def heat(figure: object) -> int | None:
    """The number in `1365 万热度` or `1,139 stars today`."""
    match = _FIGURE.search(str(figure).replace(",", ""))
    return round(float(match[1]) * _MAGNITUDES[match[2]]) if match else None


def rows(page: Page, selector: str) -> list[Tag]:
    if not (found := page.soup().select(selector)):
        raise ScrapeError("the layout has changed (nothing matches `{css}`)", css=selector)
    return found


def text(row: Tag | None, selector: str) -> str:
    found = row.select_one(selector) if row else None
    return found.get_text() if found else ""


def href(row: Tag, selector: str) -> str:
    found = row.select_one(selector)
    return str(found.get("href", "")) if found else ""


def link(template: str, value: object) -> str:
    """The template with the value encoded into it; "" without a value."""
    return template.format(quote(str(value), safe="", errors="ignore")) if value else ""
