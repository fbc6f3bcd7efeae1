"""Where a web page's feed may be."""

import re
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from scrapers.links import clean_link
from scrapers.page import Page

_FEED_TYPES = ("rss+xml", "atom+xml", "rdf+xml", "feed+json")
_USUAL_PATHS = ("feed", "feed.xml", "atom.xml", "rss.xml", "index.xml")
_MOST_DECLARED = 3
_COMMENTS = re.compile(r"comments?(?![a-z])|评论", re.IGNORECASE)


@dataclass(frozen=True)
class Leads:
    declared: list[str]
    usual: list[str]


def leads_of(page: Page) -> Leads:
    return Leads(_declared_feeds(page), _usual_feeds(page))


def _declared_feeds(page: Page) -> list[str]:
    """Feeds of comments count only where there is no other."""
    soup = page.soup()
    base = soup.select_one("base[href]")
    home = (clean_link(str(base["href"]), page.url) if base else "") or page.url
    signs = {
        address: sum(bool(_COMMENTS.search(str(link.get(name)))) for name in ("href", "title"))
        for link in soup.select("link[rel~=alternate i][type][href]")
        if any(kind in str(link["type"]).lower() for kind in _FEED_TYPES)
        and (address := clean_link(str(link["href"]), home))
    }
    # Compared, as the word may be in the site's name and so in all of them.
    fewest = min(signs.values(), default=0)
    return [address for address in signs if signs[address] == fewest][:_MOST_DECLARED]


def _usual_feeds(page: Page) -> list[str]:
    """Guesses, for a home page only."""
    is_home = urlsplit(page.url).path in ("", "/")
    return [urljoin(page.url, f"/{path}") for path in _USUAL_PATHS] if is_home else []
