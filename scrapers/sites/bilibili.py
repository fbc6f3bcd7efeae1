from collections.abc import Iterator
from typing import Any

from scrapers import Blocked, Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import checked, dig, heat, link, ranked
from scrapers.scraper import mirrors

_RISK_CONTROL = (-352, -412)
_VIDEOS = "https://api.bilibili.com/x/web-interface"
_REFERER = {"Referer": "https://www.bilibili.com/"}


def parse(page: Page) -> Iterator[Item]:
    if page.json().get("code") in _RISK_CONTROL:
        raise Blocked("Bilibili's risk control")
    answer = checked(page, "code", 0)
    if "list" not in answer:
        return ranked(_video(row, page) for row in answer["data"]["list"])
    words = (row for row in answer["list"] if str(dig(row, "stat_datas", "is_commercial")) != "1")
    return ranked(map(_search_word, words))


def _search_word(row: Any) -> Item:
    return Item(
        title=row.get("show_name") or row["keyword"],
        url=link("https://search.bilibili.com/all?keyword={}", row["keyword"]),
        heat=heat(row.get("heat_score")),
    )


def _video(row: Any, page: Page) -> Item:
    return Item(
        title=row["title"],
        url=link("https://www.bilibili.com/video/{}", row["bvid"]),
        heat=heat(dig(row, "stat", "view")),
        description="" if row.get("desc") == "-" else dig(row, "desc"),
        category=dig(row, "tname"),
        published=read_date(row.get("pubdate"), page),
    )


SCRAPER = Scraper(
    labels={"zh": "B站", "en": "Bilibili"},
    routes=(
        Route("api", "https://s.search.bilibili.com/main/hotword?limit=30", board="search"),
        *mirrors("newsnow://bilibili-hot-search", "rsshub://bilibili/hot-search", board="search"),
        Route("ranking", f"{_VIDEOS}/ranking/v2", board="videos", headers=_REFERER),
        Route("popular", f"{_VIDEOS}/popular", board="videos", headers=_REFERER),
        *mirrors("dailyhot://bilibili", board="videos"),
    ),
    parse=parse,
)
