from collections.abc import Iterator
from typing import Any

from scrapers import Blocked, Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import dig, heat, link, ranked
from scrapers.scraper import mirrors


def parse(page: Page) -> Iterator[Item]:
    answer = page.json()
    if answer.get("error"):
        raise Blocked("Zhihu asks for a login")
    return ranked(_item(row, page) for row in answer["data"] if "advert" not in dig(row, "type"))


def _item(row: Any, page: Page) -> Item:
    target = row["target"]
    is_article = target.get("type") == "article"
    home = "https://zhuanlan.zhihu.com/p/{}" if is_article else "https://www.zhihu.com/question/{}"
    return Item(
        title=target.get("title") or dig(target, "title_area", "text"),
        url=dig(target, "link", "url") or link(home, target.get("id")),
        heat=heat(row.get("detail_text") or dig(target, "metrics_area", "text")),
        description=target.get("excerpt") or dig(target, "excerpt_area", "text"),
        published=read_date(target.get("created"), page),
    )


SCRAPER = Scraper(
    labels={"zh": "知乎", "en": "Zhihu"},
    routes=(
        Route("api", "https://api.zhihu.com/topstory/hot-list?limit=50"),
        Route(
            "web", "https://www.zhihu.com/api/v3/feed/topstory/hot-list-web?limit=20&desktop=true"
        ),
        *mirrors("newsnow://zhihu", "dailyhot://zhihu", "rsshub://zhihu/hot"),
    ),
    parse=parse,
)
