import hashlib
from collections.abc import Iterator
from urllib.parse import urlencode

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import checked, dig, heat, link, ranked
from scrapers.scraper import mirrors

_REFERER = {"Referer": "https://www.cls.cn/telegraph"}


def parse(page: Page) -> Iterator[Item]:
    data = checked(page, "errno", 0)["data"]
    is_stream = isinstance(data, dict)
    items = (
        Item(
            title=row.get("title") or dig(row, "brief"),
            url=link("https://www.cls.cn/detail/{}", row["id"]),
            heat=heat(row.get("reading_num")),
            description=dig(row, "brief") if row.get("title") else "",
            published=read_date(row.get("ctime"), page),
        )
        for row in (data["roll_data"] if is_stream else data)
        if str(row.get("is_ad")) not in ("1", "True")
    )
    return items if is_stream else ranked(items)


def _signed(**parameters: int) -> str:
    client = {"appName": "CailianpressWeb", "os": "web", "sv": "7.7.5"}
    query = urlencode(sorted({**client, **parameters}.items()))
    digest = hashlib.sha1(query.encode(), usedforsecurity=False).hexdigest()
    return f"{query}&sign={hashlib.md5(digest.encode(), usedforsecurity=False).hexdigest()}"


SCRAPER = Scraper(
    labels={"zh": "财联社", "en": "CLS"},
    routes=(
        Route(
            "api",
            "https://www.cls.cn/v1/roll/get_roll_list",
            board="live",
            headers=_REFERER,
            query=lambda now: _signed(last_time=int(now), refresh_type=1, rn=30),
        ),
        *mirrors("newsnow://cls-telegraph", "rsshub://cls/telegraph", board="live"),
        Route(
            "api",
            "https://www.cls.cn/v2/article/hot/list",
            board="hot",
            headers=_REFERER,
            query=lambda now: _signed(),
        ),
        *mirrors("newsnow://cls-hot", "rsshub://cls/hot", board="hot"),
    ),
    streams=("live",),
    parse=parse,
)
