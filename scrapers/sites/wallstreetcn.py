from collections.abc import Iterator
from typing import Any

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import checked, dig, heat, ranked
from scrapers.scraper import mirrors

_HOSTS = {"api": "https://api-one.wallstcn.com", "api-2": "https://api-one-wscn.awtmt.com"}


def parse(page: Page) -> Iterator[Item]:
    data = checked(page, "code", 20000)["data"]
    if "day_items" in data:
        return ranked(_item(row, page) for row in data["day_items"])
    return (_item(row, page) for row in data["items"])


def _item(row: Any, page: Page) -> Item:
    return Item(
        title=row.get("title") or dig(row, "content_text"),
        url=dig(row, "uri"),
        heat=heat(row.get("pageviews")),
        description=dig(row, "content_text") if row.get("title") else "",
        published=read_date(row.get("display_time"), page),
    )


def _direct(path: str, board: str) -> list[Route]:
    return [Route(name, f"{host}/apiv1/{path}", board=board) for name, host in _HOSTS.items()]


SCRAPER = Scraper(
    labels={"zh": "华尔街见闻", "en": "Wallstreetcn"},
    routes=(
        *_direct("content/lives?channel=global-channel&limit=30", "live"),
        *mirrors("newsnow://wallstreetcn-quick", "rsshub://wallstreetcn/live", board="live"),
        *_direct("content/articles/hot?period=all", "hot"),
        *mirrors("newsnow://wallstreetcn-hot", "rsshub://wallstreetcn/hot", board="hot"),
    ),
    streams=("live",),
    parse=parse,
)
