from collections.abc import Iterator

from scrapers._aggregators._age import refuse_stale
from scrapers._dates import read_date
from scrapers._item import Item
from scrapers._page import Page
from scrapers._rows import dig, heat, ranked
from scrapers._scraper import Scraper

SHAPE = {"status", "items"}
_STREAM_ENDINGS = ("-quick", "-telegraph", "-share", "-news")


def parse(page: Page) -> Iterator[Item]:
    answer = page.json()
    refuse_stale(page, answer.get("updatedTime"))
    items = (
        Item(
            title=row["title"],
            url=dig(row, "url"),
            heat=heat(dig(row, "extra", "info")),
            description=dig(row, "extra", "hover"),
            published=read_date(row.get("pubDate") or dig(row, "extra", "date"), page),
        )
        for row in answer["items"]
    )
    return items if str(answer.get("id")).endswith(_STREAM_ENDINGS) else ranked(items)


SCRAPER = Scraper(parse=parse)
