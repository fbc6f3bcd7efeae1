import re
from collections.abc import Iterator

from scrapers import Item, Lookup, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.links import clean_link
from scrapers.rows import dig, heat, href, link, ranked, rows, text
from scrapers.scraper import mirrors
from scrapers.text import html_to_text

_HOME = "https://news.ycombinator.com/"
_DISCUSSION = _HOME + "item?id={}"
_API = "https://hacker-news.firebaseio.com/v0/item/{}.json"
_ON_SITE = re.compile(r"https?://news\.ycombinator\.com\b(?:/item\?id=(\d+))?")


def parse(page: Page) -> Iterator[Item]:
    return ranked(_algolia(page) if page.is_json else _front_page(page))


def _front_page(page: Page) -> Iterator[Item]:
    for row in rows(page, "tr.athing"):
        if points := text(row.find_next_sibling("tr"), ".score"):  # job adverts have none
            yield Item(
                title=text(row, ".titleline > a"),
                url=clean_link(href(row, ".titleline > a"), _HOME),
                heat=heat(points),
                points=heat(points),
                discussion_url=link(_DISCUSSION, row.get("id")),
            )


def _algolia(page: Page) -> Iterator[Item]:
    for hit in page.json()["hits"]:
        if "job" not in hit.get("_tags", ()):
            yield Item(
                title=hit["title"],
                url=hit.get("url") or link(_DISCUSSION, hit["objectID"]),
                heat=heat(hit.get("points")),
                points=heat(hit.get("points")),
                discussion_url=link(_DISCUSSION, hit.get("objectID")),
                description=html_to_text(dig(hit, "story_text")),
                published=read_date(hit.get("created_at_i"), page),
            )


def lookup(url: str) -> Lookup | None:
    """A text post comes from the API: its page is mostly comments, which are no evidence."""
    if not (on_site := _ON_SITE.match(url)):
        return Lookup(url)
    return Lookup(_API.format(on_site[1]), parse=_post) if on_site[1] else None


def _post(page: Page) -> Item:
    post = page.json()
    is_gone = post.get("dead") or post.get("deleted")
    return Item(title=post["title"], description="" if is_gone else html_to_text(dig(post, "text")))


SCRAPER = Scraper(
    labels={"zh": "Hacker News", "en": "Hacker News"},
    routes=(
        # The page first: only it has the true rank. Algolia orders by points.
        Route("page", _HOME),
        Route("algolia", "https://hn.algolia.com/api/v1/search?tags=front_page&hitsPerPage=30"),
        *mirrors("newsnow://hackernews", "dailyhot://hackernews", "rsshub://hackernews"),
    ),
    parse=parse,
    lookup=lookup,
)
