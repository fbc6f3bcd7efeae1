import re
from collections.abc import Iterator

from bs4 import Tag

from scrapers import Item, Page, Route, Scraper
from scrapers.rows import heat, href, ranked, rows, text
from scrapers.scraper import mirrors


def parse(page: Page) -> Iterator[Item]:
    return ranked(map(_repository, rows(page, "article.Box-row")))


def _repository(row: Tag) -> Item:
    name = href(row, "h2 a, h1 a").removeprefix("https://github.com").strip("/")
    stars = re.search(r"[\d,]+\s+stars?\s+(today|this)", row.get_text())
    return Item(
        title=name,
        url=f"https://github.com/{name}",
        heat=heat(stars[0]) if stars else None,
        description=text(row, ":scope > p"),
        category=text(row, "[itemprop=programmingLanguage]"),
    )


SCRAPER = Scraper(
    labels={"zh": "GitHub", "en": "GitHub"},
    routes=(
        Route("page", "https://github.com/trending?since=daily"),
        *mirrors(
            "newsnow://github-trending-today",
            "dailyhot://github",
            "rsshub://github/trending/daily/any",
        ),
    ),
    parse=parse,
)
