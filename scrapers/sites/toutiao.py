from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.rows import checked, heat, link, ranked
from scrapers.scraper import mirrors

_TOPIC = "https://www.toutiao.com/trending/{}/"


def parse(page: Page) -> Iterator[Item]:
    return ranked(
        Item(
            title=row["Title"],
            url=link(_TOPIC, row.get("ClusterIdStr") or row.get("ClusterId")),
            heat=heat(row.get("HotValue")),
            category=next(iter(row.get("InterestCategory") or ()), ""),
        )
        for row in checked(page, "status", "success")["data"]
    )


SCRAPER = Scraper(
    labels={"zh": "头条", "en": "Toutiao"},
    routes=(
        Route("api", "https://www.toutiao.com/hot-event/hot-board/?origin=toutiao_pc"),
        *mirrors("newsnow://toutiao", "dailyhot://toutiao"),
    ),
    parse=parse,
)
