"""Every kind of source that is built in. `page` is made from each source's selectors."""

from scrapers import feed, miniflux
from scrapers.aggregators import dailyhot, newsnow
from scrapers.scraper import Scraper
from scrapers.sites import (
    baidu,
    bilibili,
    cls,
    douyin,
    github,
    hackernews,
    kr36,
    thepaper,
    tieba,
    toutiao,
    v2ex,
    wallstreetcn,
    weibo,
    zhihu,
)

SCRAPERS: dict[str, Scraper] = {
    "weibo": weibo.SCRAPER,
    "zhihu": zhihu.SCRAPER,
    "baidu": baidu.SCRAPER,
    "toutiao": toutiao.SCRAPER,
    "douyin": douyin.SCRAPER,
    "bilibili": bilibili.SCRAPER,
    "thepaper": thepaper.SCRAPER,
    "tieba": tieba.SCRAPER,
    "v2ex": v2ex.SCRAPER,
    "36kr": kr36.SCRAPER,
    "wallstreetcn": wallstreetcn.SCRAPER,
    "cls": cls.SCRAPER,
    "hackernews": hackernews.SCRAPER,
    "github": github.SCRAPER,
    "feed": feed.SCRAPER,
    "rsshub": feed.SCRAPER,
    "miniflux": miniflux.SCRAPER,
    "newsnow": newsnow.SCRAPER,
    "dailyhot": dailyhot.SCRAPER,
}
KINDS = (*SCRAPERS, "page")
