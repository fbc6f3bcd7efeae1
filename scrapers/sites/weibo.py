from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, quote, urlsplit

from scrapers import Blocked, Item, Lookup, Page, Route, Scraper
from scrapers.rows import checked, dig, link
from scrapers.scraper import mirrors
from scrapers.text import html_to_text

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

_LOGIN_REQUIRED = -100
_API = "https://m.s.weibo.com/ajax_topic/detail?q={}"
_REFERER = {"Referer": "https://m.s.weibo.com/"}


def parse(page: Page) -> Iterator[Item]:
    if not page.is_json:
        return _summary(page.soup())
    answer = page.json()
    if answer.get("ok") == _LOGIN_REQUIRED or answer.get("error") == "Forbidden":
        raise Blocked("Weibo asks for a login")
    data = answer["data"]
    return _side_bar(data["realtime"]) if "realtime" in data else _mobile(data["cards"])


def _side_bar(rows: list[Any]) -> Iterator[Item]:
    for place, row in enumerate((row for row in rows if not row.get("is_ad")), 1):
        yield Item(
            title=row["word"],
            url=_search_link(row.get("word_scheme") or row["word"]),
            rank=int(row.get("realpos") or place),
            heat=_heat(row.get("num"))[1],
            category=row.get("flag_desc") or "",
        )


def _mobile(cards: list[Any]) -> Iterator[Item]:
    rows = cards[0]["card_group"] if cards else []
    listed = (r for r in rows if "promotion" not in r and "stick" not in (r.get("pic") or ""))
    for rank, row in enumerate(listed, 1):
        category, heat = _heat(row.get("desc_extr"))
        term = _parameter(f"?{_parameter(row.get('scheme') or '', 'containerid')}", "q")
        url = _search_link(term or row["desc"])
        yield Item(title=row["desc"], url=url, rank=rank, heat=heat, category=category)


def _summary(soup: BeautifulSoup) -> Iterator[Item]:
    """The table, or the list that phones get. Pinned rows and ads have no number."""
    if not soup.select_one("#pl_top_realtimehot, ul.list_a"):
        raise LookupError("no list on the page")
    for row in soup.select("#pl_top_realtimehot tr, ul.list_a li"):
        rank, anchor = row.select_one("td.td-01, strong"), row.select_one("a[href]")
        if not (rank and anchor and rank.text.strip().isdecimal()):
            continue
        if str(anchor["href"]).startswith("javascript:"):
            continue
        figure = row.select_one("td.td-02 > span, em")
        category, heat = _heat(figure.extract().text if figure else "")
        title = (anchor.select_one("span") or anchor).text.strip()
        url = _search_link(_parameter(str(anchor["href"]), "q") or title)
        yield Item(title=title, url=url, rank=int(rank.text), heat=heat, category=category)


def _heat(figure: object) -> tuple[str, int | None]:
    """Split a figure that may follow a category, as in `剧集 153811`."""
    match = re.fullmatch(r"(\D*)(\d+)", str(figure).strip())
    return (match[1].strip(), int(match[2])) if match else ("", None)


def _parameter(url: str, name: str) -> str:
    # A topic's `#` is part of the search term, not the start of a fragment.
    return parse_qs(urlsplit(url, allow_fragments=False).query).get(name, [""])[0]


def _search_link(term: str) -> str:
    return f"https://s.weibo.com/weibo?q={quote(term, safe='', errors='ignore')}"


def lookup(url: str) -> Lookup | None:
    """Only a topic has a lead. A plain search word has none."""
    if not re.fullmatch("#[^#]+#", term := _parameter(url, "q")):
        return None
    return Lookup(link(_API, term), headers=_REFERER, parse=_lead)


def _lead(page: Page) -> Item:
    # With no title to vouch for it: the topic's host writes it, so it may be an advert.
    lead = dig(checked(page, "code", 100000), "data", "baseInfo", "object", "summary")
    return Item(title="", description=html_to_text(lead))


SCRAPER = Scraper(
    labels={"zh": "微博", "en": "Weibo"},
    routes=(
        Route(
            "ajax",
            "https://weibo.com/ajax/side/hotSearch",
            headers={"Referer": "https://weibo.com/"},
        ),
        Route("page", "https://s.weibo.com/top/summary?cate=realtimehot"),
        Route(
            "mobile",
            "https://m.weibo.cn/api/container/getIndex?containerid=106003type%3D25%26t%3D3"
            "%26disable_hot%3D1%26filter_type%3Drealtimehot",
        ),
        *mirrors("newsnow://weibo", "dailyhot://weibo", "rsshub://weibo/search/hot"),
    ),
    parse=parse,
    lookup=lookup,
)
