import re
from collections.abc import Iterator

from scrapers import Item, Lookup, Page, Route, Scraper
from scrapers.rows import checked, dig, heat, link, ranked
from scrapers.scraper import mirrors
from scrapers.text import html_paragraphs, running_text

_TOPIC = "https://www.toutiao.com/trending/{}/"
_API = "https://m.toutiao.com/i{}/info/"
_LINK = re.compile(r"https?://www\.toutiao\.com/(article|trending)/(\d+)")


def parse(page: Page) -> Iterator[Item]:
    return ranked(
        Item(
            title=row["Title"],
            url=link(_TOPIC, row.get("ClusterIdStr") or row.get("ClusterId")),
            article_url=_article_url(str(row.get("Url"))),
            heat=heat(row.get("HotValue")),
            category=next(iter(row.get("InterestCategory") or ()), ""),
        )
        for row in checked(page, "status", "success")["data"]
    )


def _article_url(url: str) -> str:
    """An article's id is not its topic's."""
    return found[0] if (found := _LINK.match(url)) and found[1] == "article" else ""


def lookup(url: str) -> Lookup | None:
    """The page itself is an empty shell."""
    return Lookup(_API.format(found[2]), parse=_article) if (found := _LINK.match(url)) else None


def _article(page: Page) -> Item:
    article = page.json()["data"]
    text = running_text(paragraph.text for paragraph in html_paragraphs(article["content"]))
    return Item(title=dig(article, "title"), description=text)


SCRAPER = Scraper(
    labels={"zh": "头条", "en": "Toutiao"},
    routes=(
        Route("api", "https://www.toutiao.com/hot-event/hot-board/?origin=toutiao_pc"),
        *mirrors("newsnow://toutiao", "dailyhot://toutiao"),
    ),
    parse=parse,
    lookup=lookup,
)
