import re
from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.rows import dig, heat, link, ranked
from scrapers.scraper import mirrors


def parse(page: Page) -> Iterator[Item]:
    answer = (page if page.is_json else _embedded(page)).json()
    rows = answer.get("data", answer)["cards"][0]["content"]
    if rows and "word" not in rows[0]:  # the phone layout is one level deeper
        rows = rows[0]["content"]
    return ranked(
        Item(
            title=row["word"],
            url=row.get("rawUrl") or link("https://www.baidu.com/s?wd={}", row["word"]),
            heat=heat(row.get("hotScore")),
            description=dig(row, "desc"),
        )
        for row in rows
        if not row.get("isTop")
    )


def _embedded(page: Page) -> Page:
    """The page carries the API's answer in a comment, where a dash after a dash is escaped."""
    comment = page.body.partition(b"<!--s-data:")[2].partition(b"-->")[0]
    return Page(re.sub(rb"(?<=-)\\-", b"-", comment))


SCRAPER = Scraper(
    labels={"zh": "百度", "en": "Baidu"},
    routes=(
        Route("api", "https://top.baidu.com/api/board?platform=pc&tab=realtime"),
        Route("page", "https://top.baidu.com/board?tab=realtime"),
        *mirrors("newsnow://baidu", "dailyhot://baidu", "rsshub://baidu/top"),
    ),
    parse=parse,
)
