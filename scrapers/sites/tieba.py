from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import checked, dig, heat, ranked
from scrapers.scraper import mirrors


def parse(page: Page) -> Iterator[Item]:
    return ranked(
        Item(
            title=row["topic_name"],
            url=dig(row, "topic_url"),
            heat=heat(row.get("discuss_num")),
            description=dig(row, "topic_desc"),
            published=read_date(row.get("create_time"), page),
        )
        for row in checked(page, "errno", 0)["data"]["bang_topic"]["topic_list"]
    )


SCRAPER = Scraper(
    labels={"zh": "贴吧", "en": "Tieba"},
    routes=(
        Route("api", "https://tieba.baidu.com/hottopic/browse/topicList"),
        *mirrors("newsnow://tieba", "dailyhot://tieba"),
    ),
    parse=parse,
)
