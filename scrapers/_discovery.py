from urllib.parse import urljoin, urlsplit

from scrapers._links import clean_link
from scrapers._page import Page

_FEED_TYPES = ("rss+xml", "atom+xml", "rdf+xml", "feed+json")
_USUAL_PATHS = ("feed", "feed.xml", "atom.xml", "rss.xml", "index.xml")
_MOST_DECLARED = 3


def feed_addresses(page: Page) -> list[str]:
    """The feeds that a web page declares; for a home page that declares none, the usual ones."""
    soup = page.soup()
    base = soup.select_one("base[href]")
    home = (clean_link(str(base["href"]), page.url) if base else "") or page.url
    declared = [
        clean_link(str(link["href"]), home)
        for link in soup.select("link[rel~=alternate i][type][href]")
        if any(kind in str(link["type"]).lower() for kind in _FEED_TYPES)
    ]
    if declared := sorted(filter(None, declared), key=lambda address: "comment" in address):
        return declared[:_MOST_DECLARED]
    is_home = urlsplit(page.url).path in ("", "/")
    return [urljoin(page.url, f"/{path}") for path in _USUAL_PATHS] if is_home else []
