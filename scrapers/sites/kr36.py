from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.links import clean_link
from scrapers.rows import checked, dig, heat, href, link, ranked, rows, text
from scrapers.scraper import mirrors

_HOME = "https://www.36kr.com"


def parse(page: Page) -> Iterator[Item]:
    return ranked(_hot(page)) if page.is_json else _newsflashes(page)


def _hot(page: Page) -> Iterator[Item]:
    for row in checked(page, "code", 0)["data"]["hotRankList"]:
        yield Item(
            title=dig(row, "templateMaterial", "widgetTitle"),
            url=link(_HOME + "/p/{}", row["itemId"]),
            heat=heat(dig(row, "templateMaterial", "statCollect")),
            published=read_date(row.get("publishTime"), page),
        )


def _newsflashes(page: Page) -> Iterator[Item]:
    for row in rows(page, ".newsflash-item"):
        yield Item(
            title=text(row, "a.item-title"),
            url=clean_link(href(row, "a.item-title"), _HOME),
            description=text(row, ".item-desc"),
            published=read_date(text(row, ".time"), page),
        )


def _request(now: float) -> object:
    site = {"siteId": 1, "platformId": 2}
    return {"partner_id": "wap", "param": site, "timestamp": int(now * 1000)}


SCRAPER = Scraper(
    labels={"zh": "36氪", "en": "36Kr"},
    routes=(
        Route(
            "api",
            "https://gateway.36kr.com/api/mis/nav/home/nav/rank/hot",
            board="hot",
            post=_request,
        ),
        *mirrors("newsnow://36kr-renqi", "dailyhot://36kr", "rsshub://36kr/hot-list", board="hot"),
        Route("page", f"{_HOME}/newsflashes", board="live"),
        *mirrors("newsnow://36kr-quick", "rsshub://36kr/newsflashes", board="live"),
    ),
    streams=("live",),
    parse=parse,
)
