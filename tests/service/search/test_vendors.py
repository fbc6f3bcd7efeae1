"""The engines that need an account: Tavily, Bocha and Zhipu."""

from dataclasses import replace
from datetime import date

import pytest

from tests.world.search import BAD_KEY, KEYS, NO_CREDIT, RATE_LIMIT, Search, zhipu_error
from tests.world.telegram import OPERATOR

TITLES = ("青岚市地铁5号线开通", "澄川县发生4.8级地震", "栖霞湾跨海大桥临时封闭", "望舒银行降息")
METRO = TITLES[0]

each_vendor = pytest.mark.parametrize("kind", KEYS)


@pytest.mark.parametrize(
    ("kind", "ending", "path"),
    [
        ("bocha", "/v1/", "/v1/web-search"),
        ("bocha", "/v1/web-search", "/v1/web-search"),
        ("bocha", "/relay/v1", "/relay/v1/web-search"),
        ("bocha", "/dev1", "/dev1/v1/web-search"),
        ("zhipu", "/api", "/api/paas/v4/web_search"),
        ("zhipu", "/api/paas/v4", "/api/paas/v4/web_search"),
        ("tavily", "/search", "/search"),
    ],
)
def test_a_url_may_hold_part_of_the_path(search, engine, look, kind, ending, path):
    look(engine(kind, url=search.url + ending))
    assert [call.path for call in search.calls] == [path]


@each_vendor
def test_finding_nothing_is_no_fault(search, engine, look, problems, kind):
    search.articles = lambda query: []
    assert (look(engine(kind)), problems) == ([], [])


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("bocha", {"code": 200, "data": None}),
        ("bocha", {"code": "200", "data": {"webPages": {"value": None}}}),
        ("zhipu", {"id": "1f", "created": 1}),
        ("zhipu", zhipu_error(200, 1703, "no data")),
        ("zhipu", zhipu_error(500, 1703, "no data")),
    ],
)
def test_other_ways_to_say_that_nothing_was_found(search, engine, look, kind, answer):
    search.fault = answer
    assert look(engine(kind)) == []


def test_bochas_z_is_beijing_time_and_its_snippet_may_be_all_there_is(search, engine, look):
    row = {"name": None, "url": "https://a.example/", "snippet": METRO, "summary": None}
    dates = {"datePublished": None, "dateLastCrawled": "2030-03-03T23:00:00Z"}
    search.fault = {"code": 200, "data": {"webPages": {"value": [None, row | dates]}}}
    assert [(hit.text, hit.published) for hit in look(engine("bocha"))] == [
        (METRO, date(2030, 3, 3))
    ]


def test_zhipu_is_asked_at_most_70_characters(search, engine, look):
    title = "Port Selwyn makes its tide tables free after a decade of complaints from local sailors"
    assert look(engine("zhipu"), title=title)
    assert search.queries == [title[:70]]


@pytest.mark.parametrize("kind", ["bocha", "zhipu"])
@pytest.mark.parametrize(
    ("errors", "words"), [(BAD_KEY, "`api_key`"), (NO_CREDIT, "top up"), (RATE_LIMIT, '"message"')]
)
def test_an_error_inside_a_200_is_an_error(search, engine, look, problems, kind, errors, words):
    search.fault = replace(errors[kind], status=200)
    assert look(engine(kind)) is None
    assert words in problems[0]


@pytest.fixture
def paid(world):
    """An engine that goes ahead of the world's own."""
    with Search() as server:
        yield server


def put_first(world, kind, url, key):
    engine = {"kind": kind, "url": url, "api_key": key}
    world.settings["search"].insert(0, engine)
    return engine


def alerts_after(world, title, hours_later=0):
    world.hot_list(title)
    world.run(hours_later)
    return [post.text for post in world.telegram.posts_in(OPERATOR)]


@each_vendor
def test_no_credit_rests_an_engine_and_is_told_at_once(world, paid, kind):
    put_first(world, kind, paid.url, KEYS[kind])
    paid.fault = NO_CREDIT[kind]
    [alert] = alerts_after(world, TITLES[0])
    assert f"search {kind}: " in alert
    assert "top up" in alert
    assert alerts_after(world, TITLES[1], 0.1) == alerts_after(world, TITLES[2], 0.2) == [alert]
    assert (len(paid.calls), world.search.queries) == (2, list(TITLES[:3]))
    paid.fault = None
    _, recovery = alerts_after(world, TITLES[3], 0.6)
    assert "恢复" in recovery
    assert f"search {kind}" in recovery


@each_vendor
def test_a_bad_key_is_told_at_once_and_a_new_one_ends_the_rest(world, paid, kind):
    engine = put_first(world, kind, paid.url, "a-wrong-key")
    paid.fault = replace(BAD_KEY[kind], body={"message": "no such key: a-wrong-key"})
    [alert] = alerts_after(world, TITLES[0])
    assert "`api_key`" in alert
    assert "a-wrong-key" not in alert
    engine["api_key"], paid.fault = KEYS[kind], None
    assert "恢复" in alerts_after(world, TITLES[1])[1]


def test_a_second_key_of_one_vendor_does_not_hide_the_first(world, paid):
    put_first(world, "bocha", paid.url, KEYS["bocha"])
    put_first(world, "bocha", paid.url, "a-wrong-key")
    [alert] = alerts_after(world, METRO)
    assert "`api_key`" in alert


@each_vendor
def test_a_rate_limit_is_not_a_dead_account(world, paid, kind):
    put_first(world, kind, paid.url, KEYS[kind])
    paid.fault = RATE_LIMIT[kind]
    assert alerts_after(world, TITLES[0]) == []
    paid.fault = None
    assert alerts_after(world, TITLES[1]) == []
    assert paid.queries == [TITLES[1]]
