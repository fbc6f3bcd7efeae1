import re
from collections.abc import Iterator

from scrapers import Item, Page, Scraper
from scrapers.aggregators.age import refuse_stale
from scrapers.dates import read_date
from scrapers.rows import dig, heat, ranked

SHAPE = {"status", "items"}
# The ids that newsnow types as `hottest`, which its reply does not say. Any other is a stream:
# taken for a ranking, it would make each newest row the hottest.
_RANKING = re.compile(
    r"baidu|bilibili|coolapk|douban|douyin|freebuf|github|hackernews|hupu|ifeng|iqiyi|juejin"
    r"|kuaishou|nowcoder|producthunt|qqvideo|smzdm|sspai|steam|tencent|thepaper|tieba|toutiao"
    r"|weibo|xueqiu|zhihu|.+-(hot|rank|renqi|trending).*"
)


def parse(page: Page) -> Iterator[Item]:
    answer = page.json()
    refuse_stale(page, answer.get("updatedTime"))
    items = (
        Item(
            title=row["title"],
            url=dig(row, "url"),
            heat=heat(dig(row, "extra", "info")),
            description=dig(row, "extra", "hover"),
            published=read_date(row.get("pubDate") or dig(row, "extra", "date"), page),
        )
        for row in answer["items"]
    )
    return ranked(items) if _RANKING.fullmatch(str(answer.get("id"))) else items


SCRAPER = Scraper(parse=parse)
