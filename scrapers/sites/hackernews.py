from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.links import clean_link
from scrapers.rows import dig, heat, href, link, ranked, rows, text
from scrapers.scraper import mirrors
from scrapers.text import html_to_text

_HOME = "https://news.ycombinator.com/"


def parse(page: Page) -> Iterator[Item]:
    return ranked(_algolia(page) if page.is_json else _front_page(page))


def _front_page(page: Page) -> Iterator[Item]:
    for row in rows(page, "tr.athing"):
        if points := text(row.find_next_sibling("tr"), ".score"):  # job adverts have none
            yield Item(
                title=text(row, ".titleline > a"),
                url=clean_link(href(row, ".titleline > a"), _HOME),
                heat=heat(points),
            )


def _algolia(page: Page) -> Iterator[Item]:
    for hit in page.json()["hits"]:
        if "job" not in hit.get("_tags", ()):
            yield Item(
                title=hit["title"],
                url=hit.get("url") or link(_HOME + "item?id={}", hit["objectID"]),
                heat=heat(hit.get("points")),
                description=html_to_text(dig(hit, "story_text")),
                published=read_date(hit.get("created_at_i"), page),
            )


SCRAPER = Scraper(
    labels={"zh": "Hacker News", "en": "Hacker News"},
    routes=(
        # The page first: only it has the true rank. Algolia orders by points.
        Route("page", _HOME),
        Route("algolia", "https://hn.algolia.com/api/v1/search?tags=front_page&hitsPerPage=30"),
        *mirrors("newsnow://hackernews", "dailyhot://hackernews", "rsshub://hackernews"),
    ),
    parse=parse,
)
