from collections.abc import Iterator

from scrapers import Item, Page, Scraper
from scrapers.aggregators.age import refuse_stale
from scrapers.rows import checked, dig, heat, ranked

SHAPE = {"code", "name", "data"}
# Routes with a cache of their own, which `cache=false` does not get past.
_CACHE_SECONDS = {"github": 24 * 3600}


def parse(page: Page) -> Iterator[Item]:
    answer = checked(page, "code", 200)
    refuse_stale(page, answer.get("updateTime"), _CACHE_SECONDS.get(str(answer["name"]), 0))
    # No dates: some of its routes make `timestamp` out of an id.
    return ranked(
        Item(
            title=row["title"],
            url=dig(row, "url"),
            heat=heat(row.get("hot")),
            description=dig(row, "desc"),
        )
        for row in answer["data"]
    )


SCRAPER = Scraper(parse=parse)
