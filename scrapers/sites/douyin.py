from collections.abc import Iterator

from scrapers import Item, Page, Route, Scraper
from scrapers.dates import read_date
from scrapers.rows import checked, dig, heat, link, ranked
from scrapers.scraper import mirrors


def parse(page: Page) -> Iterator[Item]:
    answer = checked(page, "status_code", 0)
    rows = answer.get("data", answer)["word_list"]
    # Among numbered rows, one without a position is pinned.
    listed = [row for row in rows if row.get("position")] or rows
    return ranked(
        Item(
            title=row["word"],
            url=link("https://www.douyin.com/hot/{}", row.get("sentence_id"))
            or link("https://www.douyin.com/search/{}", row["word"]),
            heat=heat(row.get("hot_value")),
            category=str(dig(row, "sentence_tag")),
            published=read_date(row.get("event_time"), page),
        )
        for row in listed
    )


SCRAPER = Scraper(
    labels={"zh": "抖音", "en": "Douyin"},
    routes=(
        Route(
            "app",
            "https://aweme.snssdk.com/aweme/v1/hot/search/list/"
            "?device_platform=android&version_name=13.2.0&version_code=130200&aid=1128",
            headers={"User-Agent": "okhttp3"},
        ),
        Route(
            "web",
            "https://www.douyin.com/aweme/v1/web/hot/search/list/"
            "?device_platform=webapp&aid=6383&channel=channel_pc_web&detail_list=1",
            cookies_from="https://login.douyin.com/",
        ),
        Route("billboard", "https://www.iesdouyin.com/web/api/v2/hotsearch/billboard/word/"),
        *mirrors("newsnow://douyin", "dailyhot://douyin"),
    ),
    parse=parse,
)
