from datetime import UTC, date, datetime

import pytest

from service.search.dates import date_in_link
from service.search.query import as_words, query_for
from service.store.events import Event, Mention
from service.store.evidence import Snippet

NOW = datetime(2030, 3, 14, 12, tzinfo=UTC).timestamp()
QUESTION = "如何看待青岚市地铁 5 号线开通，全长 31 公里，对沿线房价有何影响？你会去坐吗？"


def query(*titles, days_old=0, **fields):
    seen = NOW - days_old * 86_400
    mentions = (
        Mention(source="s", title=title, url="", keys=(), first_seen=seen, **fields)
        for title in titles
    )
    return query_for(Event(id="e", mentions=tuple(mentions)), NOW, UTC)


def hit(title, text="详情如下。", published=None):
    return Snippet(title=title, text=text, url="https://a.example/", site="a", published=published)


def test_a_statement_is_preferred_to_a_question():
    assert query(QUESTION, "青岚市地铁5号线开通").text == "青岚市地铁5号线开通"


@pytest.mark.parametrize(
    ("title", "words"),
    [
        (QUESTION, "青岚市地铁 5 号线开通 全长 31 公里"),
        ("望舒银行会下调存款利率吗？", "望舒银行会下调存款利率"),
        ("太突然！南浦港为何停航？", "太突然 南浦港 停航"),
        ("南浦港将关闭？港务局回应", "南浦港将关闭 港务局回应"),
        (f"{'甲' * 20}，{'乙' * 15}，{'丙' * 15}", f"{'甲' * 20} {'乙' * 15}"),
        ("Why are tide tables free, and who pays?", "Why are tide tables free, and who pays?"),
    ],
)
def test_a_question_or_a_long_title_is_cut_down(title, words):
    assert as_words(title) == words


def test_titles_that_say_nothing_give_no_query():
    assert query("🎉!!", "为什么？") is None
    assert query("v0.2.0", subscription=True) is None
    assert query("v0.2.0", "Tide tables are now free", subscription=True).wordings == (
        "Tide tables are now free",
    )


@pytest.mark.parametrize(
    ("title", "found", "accepted"),
    [
        ("云南发生4.2级地震", hit("四川发生4.2级地震"), False),
        ("云南发生4.2级地震", hit("突发4.2级地震", "四川今晨发生4.2级地震。"), False),
        ("云南发生4.2级地震", hit("云南发生4.2级地震", "四川有震感。"), True),
        ("云南发生4.2级地震", hit("昆明发生4.3级地震"), True),
        ("澄川县发生4.8级地震", hit("临岳县发生4.8级地震"), False),
        ("3月14日国内油价调整", hit("2月28日国内油价调整"), False),
        ("3月14日国内油价调整", hit("国内油价调整", "上次调整是在2月28日。"), True),
        ("国内成品油价上调", hit("国内成品油价下调"), False),
        ("澄川县山体滑坡3人遇难", hit("澄川县山体滑坡30人遇难"), True),
        ("澄川县山体滑坡3人受伤", hit("澄川县山体滑坡9人受伤"), True),
    ],
)
def test_a_look_alike_is_refused_but_a_new_figure_is_not(title, found, accepted):
    assert query(title).accepts(found) is accepted


def test_a_hit_may_match_any_of_the_titles():
    assert query("青岚市地铁5号线开通", "东站到机场只需38分钟").accepts(hit("东站到机场38分钟"))


@pytest.mark.parametrize(("days_old", "first_day"), [(0, 11), (2, 9), (30, 7)])
def test_a_hit_may_be_a_little_older_than_its_event(days_old, first_day):
    title = "青岚市地铁5号线开通"
    accepts = query(title, days_old=days_old).accepts
    assert accepts(hit(title, published=date(2030, 3, first_day)))
    assert not accepts(hit(title, published=date(2030, 3, first_day - 1)))


@pytest.mark.parametrize(
    "path",
    [
        "/2030/03/04/metro",
        "/2030/3/4/metro",
        "/c/2030-03-04/doc-1.shtml",
        "/2030-03/04/c_1.htm",
        "/n1/2030/0304/c1.html",
        "/203003/04/1.html",
        "/203003/t20300304_1.html",
        "/rain/a/20300304A01XYZ00",
    ],
)
def test_a_date_is_read_from_a_path(path):
    assert date_in_link(f"https://a.example{path}") == date(2030, 3, 4)


@pytest.mark.parametrize(
    "path", ["/2012030456", "/a120120304", "/20129999", "/2030/03/metro", "/?from=/2012-03-04"]
)
def test_an_id_is_not_taken_for_a_date(path):
    assert date_in_link(f"https://a.example{path}") is None
