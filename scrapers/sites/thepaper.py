import re
from collections.abc import Iterator

from scrapers import Item, Lookup, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import checked, dig, heat, link, ranked, rows
from scrapers.scraper import mirrors
from scrapers.text import html_paragraphs, running_text

_API = "https://m.thepaper.cn/detail/{}"
_ON_SITE = re.compile(
    r"https?://(?:\w+\.)?thepaper\.cn\b(?:/(?:newsDetail_forward_|detail/)(\d+))?"
)


def parse(page: Page) -> Iterator[Item]:
    return ranked(
        Item(
            title=row["name"],
            url=link("https://www.thepaper.cn/newsDetail_forward_{}", row["contId"]),
            article_url=dig(row, "link"),
            heat=heat(row.get("praiseTimes") or row.get("interactionNum")),
            category=dig(row, "nodeInfo", "name"),
            published=read_date(row.get("pubTimeLong"), page),
        )
        for row in checked(page, "resultCode", 1)["data"]["hotNews"]
    )


def lookup(url: str) -> Lookup | None:
    if not (on_site := _ON_SITE.match(url)):
        return Lookup(url)
    return Lookup(_API.format(on_site[1]), parse=_article) if on_site[1] else None


def _article(page: Page) -> Item:
    """Or a live page or a special. Those, and videos, may have only a summary."""
    script = Page(rows(page, "script#__NEXT_DATA__")[0].get_text().encode())
    data = script.json()["props"]["pageProps"]["detailData"]
    special = dig(data, "specialDetail", "specialInfo")
    detail = data.get("contentDetail") or data.get("liveDetail") or special
    text = running_text(paragraph.text for paragraph in html_paragraphs(dig(detail, "content")))
    return Item(title=detail["name"], description=text or dig(detail, "summary"))


SCRAPER = Scraper(
    labels={"zh": "澎湃", "en": "The Paper"},
    routes=(
        Route("api", "https://cache.thepaper.cn/contentapi/wwwIndex/rightSidebar"),
        *mirrors("newsnow://thepaper", "dailyhot://thepaper", "rsshub://thepaper/sidebar"),
    ),
    parse=parse,
    lookup=lookup,
)
