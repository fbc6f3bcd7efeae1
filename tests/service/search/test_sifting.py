import pytest

from service.search.sifting import extended, sifted
from service.store.evidence import Snippet

REPORT = (
    "澄川县今晨发生山体滑坡，已造成3人遇难。县应急管理局称，救援队伍已经抵达现场，"
    "通往山区的两条公路中断，附近村民已被转移到镇上的学校。"
)
OTHER = "气象台预计未来几天仍有强降雨。"


def snippet(text, url):
    return Snippet(title="", text=text, url=url, site="")


@pytest.mark.parametrize(
    ("text", "url", "is_kept"),
    [
        (OTHER, "http://m.paper.example/a/#top", False),
        (OTHER, "https://www.paper.example/a?page=2", True),
        (OTHER, "https://www.paper.example/a#/news/2", True),
        (f"晨报3月4日电 {REPORT}", "https://portal.example/1", False),
        (REPORT[:40], "https://portal.example/1", False),
        (REPORT.replace("3人", "30人"), "https://portal.example/1", True),
    ],
)
def test_the_same_page_or_a_reprint_is_dropped(text, url, is_kept):
    first, second = snippet(REPORT, "https://www.paper.example/a"), snippet(text, url)
    assert sifted([first, second]) == [first, second][: 1 + is_kept]


def test_texts_without_links_are_not_one_page():
    assert len(sifted([snippet(REPORT, ""), snippet(OTHER, "")])) == 2


def test_each_site_is_heard_before_any_is_heard_twice():
    hosts = ["news.paper.com.cn", "finance.paper.com.cn", "daily.com.cn", "wire.example"]
    found = [snippet(f"第{n}批物资运抵。", f"https://{host}/") for n, host in enumerate(hosts)]
    assert sifted(found) == [found[0], found[2], found[3], found[1]]


@pytest.mark.parametrize(
    ("text", "more", "whole"),
    [
        (REPORT[:20], REPORT, REPORT),
        (REPORT, REPORT[:20], REPORT),
        (OTHER, REPORT, f"{OTHER} {REPORT}"),
        ("", REPORT, REPORT),
    ],
)
def test_an_extended_snippet_loses_nothing(text, more, whole):
    assert extended(snippet(text, ""), more).text == whole
