from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import dig, heat, ranked
from scrapers.scraper import mirrors


def parse(page: Page) -> Iterator[Item]:
    return ranked(
        Item(
            title=row["title"],
            url=row["url"],
            heat=heat(row.get("replies")),
            description=dig(row, "content"),
            category=dig(row, "node", "title"),
            published=read_date(row.get("created"), page),
        )
        for row in page.json()
        if dig(row, "node", "name") != "promotions"
    )


SCRAPER = Scraper(
    labels={"zh": "V2EX", "en": "V2EX"},
    routes=(
        Route("api", "https://www.v2ex.com/api/topics/hot.json"),
        # Not newsnow, which has only the newest posts.
        *mirrors("dailyhot://v2ex", "rsshub://v2ex/topics/hot"),
    ),
    parse=parse,
)
