from scrapers import _feed
from scrapers._scraper import Scraper
from scrapers._sites import weibo

SCRAPERS: dict[str, Scraper] = {
    "weibo": weibo.SCRAPER,
    "feed": _feed.SCRAPER,
}
