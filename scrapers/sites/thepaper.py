from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import checked, dig, heat, link, ranked
from scrapers.scraper import mirrors


def parse(page: Page) -> Iterator[Item]:
    return ranked(
        Item(
            title=row["name"],
            url=link("https://www.thepaper.cn/newsDetail_forward_{}", row["contId"]),
            heat=heat(row.get("praiseTimes") or row.get("interactionNum")),
            category=dig(row, "nodeInfo", "name"),
            published=read_date(row.get("pubTimeLong"), page),
        )
        for row in checked(page, "resultCode", 1)["data"]["hotNews"]
    )


SCRAPER = Scraper(
    labels={"zh": "澎湃", "en": "The Paper"},
    routes=(
        Route("api", "https://cache.thepaper.cn/contentapi/wwwIndex/rightSidebar"),
        *mirrors("newsnow://thepaper", "dailyhot://thepaper", "rsshub://thepaper/sidebar"),
    ),
    parse=parse,
)
