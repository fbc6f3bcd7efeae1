import time
from datetime import date

import pytest

from service.common.timing import OutOfTime
from service.search.hit import SNIPPET_LENGTH
from tests.world.programs import free_port
from tests.world.search import KEYS, Search, about, site_asked
from tests.world.server import HANG_UP, Answer

METRO = "青岚市地铁5号线开通"
RECIPE = {"title": "今日菜谱", "text": "番茄炒蛋的做法。", "url": "https://food.example/"}
ENCODED = "https://paper.example/a%2Fb%20c?q=R%26D&gbk=%B5%D8%CC%FA&p=5%25"

each_kind = pytest.mark.parametrize("kind", ["duckduckgo", "searxng", *KEYS])


@each_kind
def test_a_hit_keeps_its_text_and_its_link_as_written(search, engine, look, problems, kind):
    search.articles = lambda query: [about(query)[0] | {"url": ENCODED}]
    [hit] = look(engine(kind))
    assert (hit.title, hit.text, hit.url) == (METRO, about(METRO)[0]["text"], ENCODED)
    assert hit.site == ("paper.example" if kind in ("searxng", "tavily") else "晨报")
    assert problems == []


@each_kind
def test_unusable_rows_are_dropped_and_the_rest_kept(search, engine, look, kind):
    changes = [
        {"text": None},
        {"url": None},
        {"url": "javascript:alert(1)"},
        {"title": None, "text": f"{METRO}\x00\n" * 99},
    ]
    search.articles = lambda query: [
        about(query)[0] | {"url": f"https://a.example/{n}"} | change
        for n, change in enumerate(changes)
    ]
    [hit] = look(engine(kind))
    assert hit.url == "https://a.example/3"
    assert len(hit.text) <= SNIPPET_LENGTH
    assert hit.text.isprintable()


@pytest.mark.parametrize(
    ("opening", "stated", "days"),
    [
        ("2019年7月12日，", None, []),
        ("2019-07-12 ", None, []),
        ("Jul 12, 2019 · ", None, []),
        ("On 12 July 2019, ", None, []),
        ("2030年3月2日上午，", None, [date(2030, 3, 2)]),
        ("2019年7月12日，", "2030-03-02", [date(2030, 3, 2)]),
        ("2030年4月1日起，", None, [None]),
        ("2030年4月1日，票价将上调。", None, [None]),
        ("2019年13月45日，", None, [None]),
    ],
)
def test_an_undated_hit_is_dated_by_its_opening(search, engine, look, opening, stated, days):
    row = {"title": METRO, "url": "https://a.example/", "content": opening + METRO}
    search.fault = {"results": [row | {"publishedDate": stated}]}
    assert [hit.published for hit in look(engine("searxng"))] == days


def test_rows_of_the_wrong_type_are_dropped(search, engine, look):
    row = {"title": METRO, "url": "https://a.example/", "content": "全线设22座车站。"}
    search.fault = {"results": [None, "row", row | {"content": {"a": 1}}, row]}
    assert [hit.text for hit in look(engine("searxng"))] == [row["content"]]


@each_kind
@pytest.mark.parametrize(
    "fault",
    [
        Answer("<html>Prove that you are human</html>"),
        Answer("", 202),
        Answer("Slow down", 429),
        Answer({"results": None}),
        Answer("[]"),
        HANG_UP,
    ],
)
def test_a_block_or_a_malformed_answer_is_reported(search, engine, look, problems, kind, fault):
    search.fault = fault
    assert look(engine(kind)) is None
    [problem] = problems
    assert problem.startswith(f"search {kind}: ")


@each_kind
def test_an_endless_answer_is_given_up(search, engine, look, kind):
    search.fault = lambda call: Answer(search.drip())
    assert look(engine(kind, timeout_seconds=0.5)) is None


@each_kind
def test_a_proxy_carries_the_query(search, engine, look, kind):
    assert look(engine(kind, url=f"http://127.0.0.1:{free_port()}", proxy=search.url))


def test_duckduckgo_stops_at_relevant_news(search, engine, look):
    look(engine("duckduckgo"))
    assert [call.path for call in search.calls] == ["/", "/news.js"]
    assert search.calls[1].query.items() >= {"q": METRO, "l": "cn-zh", "df": "w"}.items()


@pytest.mark.parametrize("news", [[], [RECIPE], [RECIPE | {"title": 5}]])
def test_duckduckgo_asks_the_web_when_no_news_is_relevant(search, engine, look, problems, news):
    search.articles = lambda query: news
    search.web_pages = lambda query: [about(query)[0] | {"url": ENCODED}]
    assert [hit.url for hit in look(engine("duckduckgo"))] == [ENCODED]
    assert [call.path for call in search.calls] == ["/", "/news.js", "/html/"]
    assert problems == []


@pytest.mark.parametrize(("title", "locale"), [(METRO, "zh-CN"), ("Tide tables are free", "en")])
def test_searxng_is_asked_in_the_titles_language(search, engine, look, title, locale):
    look(engine("searxng"), title=title)
    assert search.calls[0].query.items() >= {"language": locale, "time_range": "week"}.items()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Answer("Forbidden", 403), "search.formats"),
        ({"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}, "did not answer"),
    ],
)
def test_searxngs_own_faults_are_explained(search, engine, look, problems, fault, cause):
    search.fault = fault
    assert look(engine("searxng")) is None
    assert cause in problems[0]


def test_a_refused_tavily_key_is_not_tried_again(search, engine, look, problems):
    assert look(engine("tavily", api_key="tvly-wrong")) is None
    assert "HTTP 401" in problems[0]
    [call] = search.calls
    assert call.json.items() >= {"query": METRO, "topic": "news"}.items()


def test_engines_are_tried_in_order_until_one_is_relevant(search, engine, look, problems):
    with Search() as broken, Search() as vague, Search() as spare:
        broken.fault, vague.articles = Answer(status=404), lambda query: [RECIPE]
        servers = (broken, vague, search, spare)
        assert look(*(engine("searxng", url=server.url) for server in servers))
        assert [len(server.calls) for server in servers] == [1, 2, 1, 0]
    assert len(problems) == 1


def test_queries_to_one_engine_are_paced(search, engine, look):
    paced, start = engine("searxng", seconds_between_queries=0.3), time.monotonic()
    for _ in range(3):
        look(paced)
    assert time.monotonic() - start >= 0.6


def test_a_query_whose_turn_comes_too_late_is_not_made(search, engine, look):
    paced = engine("searxng", seconds_between_queries=600)
    look(paced)
    with pytest.raises(OutOfTime):
        look(paced)
    assert len(search.calls) == 1


@pytest.mark.parametrize(
    ("title", "text", "relevant"),
    [
        (METRO, "青岚市轨道交通5号线今晨开通运营。", True),
        (METRO, "青嵐市地鐵5號線今晨開通。", True),
        (METRO, "青岚市明日有雨。", False),
        ("Port Selwyn makes its tide tables free", "Free tide tables at PORT SELWYN", True),
        ("What is the cost of a tide table", "What is the best of a bad lot", False),
    ],
)
def test_a_hit_must_share_the_titles_terms(search, engine, look, title, text, relevant):
    search.articles = lambda query: [RECIPE | {"text": text}]
    assert len(look(engine("searxng"), title=title)) == relevant


@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("#青岚市地铁#今日开通", "青岚市地铁 今日开通"),
        ("快讯#青岚市地铁#", "快讯 青岚市地铁"),
        ('!!w :fr <3 \\go "tide" -tables', "w fr 3 go tide tables"),
        ("C# 15 and Wi-Fi: a review", "C# 15 and Wi-Fi: a review"),
        ("潮" * 500, "潮" * 100),
    ],
    ids=lambda text: text[:12],
)
def test_a_title_is_searched_as_words_and_not_as_syntax(search, engine, look, title, query):
    look(engine("tavily"), title=title)
    assert search.queries == [query]


@pytest.mark.parametrize(
    ("kind", "written", "day"),
    [
        ("duckduckgo", 1898787600, date(2030, 3, 4)),  # still the 3rd in UTC
        ("searxng", "2030-03-04T01:00:00", date(2030, 3, 4)),
        ("tavily", "Sun, 03 Mar 2030 17:00:00 GMT", date(2030, 3, 4)),
        ("bocha", "2030-03-04T01:00:00+08:00", date(2030, 3, 4)),
        ("zhipu", "2030-03-04", date(2030, 3, 4)),
        ("zhipu", "", None),
        ("searxng", "last week", None),
        ("searxng", "9999-12-31T23:00:00Z", None),
        ("tavily", {"year": 2030}, None),
    ],
)
def test_a_backends_date_is_read_in_our_zone(search, engine, look, kind, written, day):
    search.articles = lambda query: [about(query)[0] | {"date": written}]
    assert [hit.published for hit in look(engine(kind))] == [day]


def test_duckduckgo_asks_the_web_when_its_news_is_old(search, engine, look):
    search.articles = lambda query: [about(query)[0] | {"date": 1500000000}]
    search.web_pages = lambda query: [about(query)[0] | {"url": ENCODED}]
    assert [hit.url for hit in look(engine("duckduckgo"))] == [ENCODED]


@pytest.mark.parametrize("status", [202, 403, 429])
@pytest.mark.parametrize("site", ["bing", "yahoo news", "brave", "yahoo"])
def test_other_sites_stand_in_for_a_blocked_duckduckgo(search, engine, look, site, status):
    search.duckduckgo_fault = Answer("", status)
    search.elsewhere[site] = about
    [hit] = look(engine("duckduckgo"))
    # Undated, though ddgs makes Bing's "45 minutes ago" a day 45 days ago.
    assert (hit.url, hit.published) == (about(METRO)[0]["url"], None)


def test_mojeek_has_no_time_range_so_its_hits_need_a_date(search, engine, look):
    dated = about(METRO)[0] | {"url": "https://a.example/2030/03/02/metro"}
    search.duckduckgo_fault = Answer("", 202)
    search.elsewhere["mojeek"] = lambda query: [*about(query), dated]
    assert [hit.url for hit in look(engine("duckduckgo"))] == [dated["url"]]


def test_every_site_is_asked_at_the_configured_address(search, engine, look):
    search.duckduckgo_fault = Answer("", 202)
    with Search() as proxy:  # it sees each request, wherever that was to go
        proxy.fault = search.answer
        assert look(engine("duckduckgo", proxy=proxy.url)) is None
    assert all(call.target.startswith(search.url) for call in proxy.calls)
    sites = {"bing", "yahoo news", "brave", "mojeek", "yahoo"}
    assert set(map(site_asked, proxy.calls)) == {None, *sites}


def test_a_duckduckgo_that_hangs_leaves_time_for_the_others(search, engine, look):
    search.duckduckgo_fault = lambda call: Answer(search.drip())
    search.elsewhere["bing"] = about
    assert look(engine("duckduckgo", timeout_seconds=2))


def test_sites_that_all_hang_share_one_timeout(search, engine, look, problems):
    search.fault = lambda call: Answer(search.drip())
    # With a timeout for each, the deadline would come first, and raise.
    assert look(engine("duckduckgo", timeout_seconds=1), seconds=3.5) is None
    assert "`proxy`" in problems[0]


@pytest.mark.parametrize("kind", ["searxng", "bocha"])
@pytest.mark.parametrize("this_week", [[], [RECIPE]])
def test_without_a_time_range_only_dated_hits_are_kept(search, engine, look, kind, this_week):
    search.articles = lambda query: this_week
    search.any_time = lambda query: [
        about(query)[0] | {"url": f"https://a.example/{n}", "date": day}
        for n, day in enumerate((None, "2019-07-12", "2030-03-02"))
    ]
    assert [hit.url for hit in look(engine(kind))] == ["https://a.example/2"]


def test_searxngs_other_engines_are_asked_when_the_first_did_not_answer(search, engine, look):
    row = {"title": METRO, "url": "https://a.example/2030/03/02/", "content": METRO}
    search.fault = lambda call: {
        "results": [] if "time_range" in call.query else [row],
        "unresponsive_engines": [["bing news", "CAPTCHA"]],
    }
    assert [hit.url for hit in look(engine("searxng"))] == [row["url"]]
