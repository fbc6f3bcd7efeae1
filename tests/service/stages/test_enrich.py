import threading
from dataclasses import replace
from datetime import date

import pytest

from service.context.jobs import Job
from service.context.run import Pass
from service.search.hit import SNIPPET_LENGTH
from service.search.sifting import EVIDENCE_LENGTH
from service.stages.enrich.evidence import evidence_for
from service.stages.enrich.stage import enrich
from service.store.events import Event, Mention
from service.store.lease import LEASE_KEY
from service.store.outbox import Work
from service.store.protocol import Claim, Put
from tests.world.search import TAVILY_KEY, Search, about, web_page
from tests.world.server import HANG_UP, Answer
from tests.world.sites import Sites
from tests.world.telegram import CHANNEL, OPERATOR

METRO = "青岚市地铁5号线开通"
BRIDGE = "栖霞湾跨海大桥临时封闭"
TEASER = f"{METRO}，市民排队试乘。"
STATIONS = "".join(f"第{n}座车站设有{n + 30}部电梯，可换乘公交。" for n in range(1, 23))
STORY = f"{METRO}，沿线居民出行更快。{STATIONS}"


class Desk:
    """Runs the stage alone, on events that are in no store."""

    def __init__(self, world):
        self.world = world
        self.run = None

    def item(self, title=METRO, **fields):
        usual = {"source": "weibo", "url": "", "keys": (), "first_seen": self.world.now}
        return Mention(title=title, **usual | fields)

    def entry(self, url, description=TEASER, **fields):
        return self.item(
            source="blog", subscription=True, url=url, description=description, **fields
        )

    def evidence(self, *mentions, minutes_later=0):
        event = Event(id="event", mentions=mentions or (self.item(),))
        return self.each(event, minutes_later=minutes_later)[0]

    def each(self, *events, minutes_later=0):
        """The evidence for each event, as if each were for a channel of its own."""
        self.world.now += minutes_later * 60
        services, lease = self.world.runner().services, Claim(LEASE_KEY, "test", 600)
        services.store.commit([Put(lease.key, lease.token, lease.seconds)])
        run = self.run = Pass(services, services.store, lease, False, threading.Event())
        jobs = [
            Job(run.settings.channels[0], Work(channel=str(n), event=e.id, since=run.now), e)
            for n, e in enumerate(events)
        ]
        found = enrich(run, jobs)
        services.store.close()
        return [
            evidence_for(run, job, found[job.work.id].hits, "zh") if job.work.id in found else None
            for job in jobs
        ]

    def events(self, *titles):
        return [Event(id=title, mentions=(self.item(title),)) for title in titles]


@pytest.fixture
def desk(world):
    return Desk(world)


@pytest.fixture
def reading(world):
    """Articles are on, and the only hit is a page of our own server."""
    world.settings["articles"] = {"allow_private": ["127.0.0.1"]}
    url = world.sites.serve("/story", web_page(STORY, "2030-03-04T08:00:00+08:00"))
    world.search.articles = lambda query: [{"title": query, "text": TEASER, "url": url}]
    return url


def texts(evidence):
    return [snippet.text for snippet in evidence]


def test_an_event_is_searched_once_for_channels_that_see_different_titles(world, desk):
    question = desk.item(f"如何看待{METRO}，对房价有何影响？", source="zhihu")
    event = Event(id="event", mentions=(question,))
    first, second = desk.each(event, replace(event, mentions=(desk.item(),)))
    assert first == second != []
    assert desk.evidence(desk.item(f"{METRO}首日3人受伤1人遇难"), desk.item()) == first
    assert world.search.queries == [METRO]


def test_own_descriptions_come_first_but_leave_room_for_search(world, desk):
    items = [
        desk.item(source=f"list{n}", url=f"https://list.example/{n}", description=f"设{n}座车站。")
        for n in range(6)
    ]
    sites = [snippet.site for snippet in desk.evidence(*items)]
    assert sites == ["list0", "list1", "list2", "paper.example", "list3"]


def test_a_feed_entry_with_full_text_needs_no_search_and_no_fetch(world, desk, reading):
    teaser, full = desk.entry(reading), desk.entry(reading, STORY, published=world.now)
    [snippet] = desk.evidence(teaser, full)
    assert (snippet.text, snippet.published) == (STORY, date(2030, 3, 4))
    assert world.search.calls == world.sites.calls == []


def test_a_hot_lists_long_text_is_cut_and_still_searched(desk):
    own, hit = desk.evidence(desk.item(description=STORY))
    assert (len(own.text), hit.site) == (SNIPPET_LENGTH, "paper.example")


def test_the_evidence_stays_within_its_length(desk):
    entries = [
        desk.entry(f"https://blog{n}.example/", f"{n}号文件。" * 600, title=METRO * 50)
        for n in range(7)
    ]
    evidence = desk.evidence(*entries)
    assert len(evidence) == 5
    assert len(evidence[0].text) == 2000
    assert sum(len(s.title + s.text + s.site) for s in evidence) <= EVIDENCE_LENGTH


def test_old_hits_are_dropped_and_undated_ones_kept(world, desk):
    rows = [
        {"url": "https://a.example/", "date": "2029-03-04"},
        {"url": "https://b.example/2029/03/04/metro", "date": "2030-03-04"},
        {"url": "https://c.example/2030/03/03/metro"},
        {"url": "https://d.example/"},
    ]
    world.search.articles = lambda query: [
        {"title": query, "text": f"设{n}座车站。"} | row for n, row in enumerate(rows)
    ]
    dated = [(snippet.site, snippet.published) for snippet in desk.evidence()]
    assert dated == [("c.example", date(2030, 3, 3)), ("d.example", None)]


@pytest.mark.parametrize("charset", ["utf-8", "gbk"])
def test_a_thin_snippet_gets_its_article_once(world, desk, reading, charset):
    world.sites.serve("/story", web_page(STORY, "2030-03-04T08:00:00+08:00", charset))
    for _ in range(2):
        [snippet] = desk.evidence()
        assert (snippet.text, snippet.published) == (f"{TEASER} {STORY}", date(2030, 3, 4))
    assert len(world.sites.calls) == 1


def test_ample_snippets_need_no_article(world, desk, reading):
    world.search.articles = lambda query: [{"title": query, "text": STORY, "url": reading}]
    assert len(desk.evidence()) == 1
    assert world.sites.calls == []


def test_a_hit_whose_article_proves_old_is_dropped(world, desk, reading):
    world.sites.serve("/story", web_page(STORY, "2028-03-04T08:00:00+08:00"))
    assert desk.evidence() == []


def test_a_copyright_line_does_not_date_an_article(world, desk, reading):
    world.sites.serve("/story", web_page(STORY))
    [snippet] = desk.evidence()
    assert (STORY in snippet.text, snippet.published) == (True, None)


@pytest.mark.parametrize(
    "page",
    [
        Answer(status=403),
        HANG_UP,
        Answer(b""),
        Answer(bytes(range(256))),
        Answer(STORY, headers={"Content-Type": "application/pdf"}),
        lambda call: Answer(status=302, headers={"Location": f"ftp://{call.headers['Host']}/"}),
        web_page("请先登录，订阅后即可阅读全文。" * 30, "2020-01-01"),
    ],
    ids=["refused", "hang-up", "empty", "binary", "pdf", "ftp", "paywall"],
)
def test_a_page_that_cannot_be_read_keeps_its_snippet(world, desk, reading, page):
    world.sites.serve("/story", page)
    assert texts(desk.evidence()) == [TEASER]
    assert desk.run.log.problems == []
    world.sites.calls.clear()
    assert texts(desk.evidence(desk.entry(reading, "今晨通车。")))[0] == f"今晨通车。 {TEASER}"
    assert world.sites.calls == []


@pytest.mark.parametrize("limit", ["timeout", "deadline"])
def test_an_endless_page_keeps_its_snippet(world, desk, reading, limit):
    desk.evidence()  # so that only the page can be slow
    url = world.sites.serve("/endless", lambda call: Answer(world.sites.drip()))
    world.settings["articles"]["timeout_seconds"] = 0.3 if limit == "timeout" else 600
    world.settings["pass_seconds"] = 600 if limit == "timeout" else 2
    assert texts(desk.evidence(desk.entry(url, "今晨通车。")))[0] == "今晨通车。"
    assert desk.run.log.problems == []


def test_a_feed_entrys_own_page_is_read_under_its_feeds_name(world, desk, reading):
    world.settings["search"] = []
    [snippet] = desk.evidence(desk.entry(reading, ""))
    assert (snippet.site, snippet.url, snippet.text) == ("blog", reading, STORY)


def test_an_entrys_page_reaches_only_the_channels_that_read_its_feed(world, desk, reading):
    world.settings["search"] = []
    event = Event(id="event", mentions=(desk.item(), desk.entry(reading, "")))
    both, public = desk.each(event, replace(event, mentions=event.mentions[:1]))
    assert (texts(both), public) == ([STORY], [])


@pytest.mark.parametrize("articles", [{}, {"max_per_pass": 0, "allow_private": ["127.0.0.1"]}])
def test_a_private_link_or_no_budget_means_no_fetch(world, desk, reading, articles):
    world.settings["articles"] = articles
    assert texts(desk.evidence(desk.entry(reading))) == [TEASER]
    assert world.sites.calls == desk.run.log.problems == []


def test_the_budget_is_shared_among_the_events(world, desk, reading):
    world.settings["articles"]["max_per_pass"] = 3
    world.search.articles = lambda query: [
        {"title": query, "text": f"第{n}报。", "url": f"{world.sites.url}/{len(query)}/{n}"}
        for n in range(4)
    ]
    desk.each(*desk.events(METRO, BRIDGE))
    assert sorted(call.path for call in world.sites.calls) == ["/10/0", "/10/1", "/11/0"]


def test_articles_use_their_own_proxy(world, desk, reading):
    with Sites() as proxy:
        proxy.serve("/story", web_page(STORY))
        world.settings["articles"]["proxy"] = proxy.url
        assert STORY in desk.evidence()[0].text
    assert world.sites.calls == []


@pytest.mark.parametrize("kind", ["searxng", "tavily"])
def test_ten_searches_are_under_way_at_once(world, desk, kind):
    world.settings["search"] = [{"kind": kind, "url": world.search.url, "api_key": TAVILY_KEY}]
    together = threading.Barrier(10, timeout=8)

    def once_all_have_asked(query):
        together.wait()
        return about(query)

    world.search.articles = once_all_have_asked
    assert all(desk.each(*desk.events(*(f"地铁{n}号线开通" for n in range(10)))))


def test_an_empty_answer_is_cached_unless_an_engine_failed(world, desk):
    world.search.articles = lambda query: []
    with Search() as broken:
        world.settings["search"].append({"kind": "searxng", "url": broken.url})
        broken.fault, broken.articles = Answer(status=404), lambda query: []
        desk.evidence()
        assert (len(desk.run.log.problems), desk.run.log.checks) == (1, {"search": ""})
        broken.fault = None
        desk.evidence()
        desk.evidence()
    assert world.search.queries == [METRO] * 4  # twice for this week, and twice for any time
    assert desk.run.log.checks == {}


@pytest.mark.usefixtures("on_each_store")
def test_an_engine_that_keeps_failing_rests_longer_each_time(world, desk):
    def is_asked(minutes_later, title=METRO):
        world.search.calls.clear()
        desk.evidence(desk.item(title), minutes_later=minutes_later)
        return bool(world.search.calls)

    world.search.fault = Answer("gone", 404)
    assert [is_asked(minutes) for minutes in (0, 1, 1, 14)] == [True, True, True, False]
    cause = "search searxng: resting until 20:17 (HTTP 404: gone)"
    assert list(map(str, (*desk.run.log.problems, desk.run.log.checks["search"]))) == [cause] * 2
    assert [is_asked(minutes) for minutes in (2, 29)] == [True, False]

    world.search.fault = None
    assert is_asked(2)
    assert (desk.run.log.problems, desk.run.log.checks) == ([], {"search": ""})
    world.search.fault = Answer("gone", 404)
    assert [is_asked(1, BRIDGE) for _ in range(4)] == [True, True, True, False]


def test_an_engine_that_answers_some_queries_does_not_rest(world, desk):
    world.search.fault = lambda call: (
        Answer(status=404) if call.query["q"] == METRO else {"results": []}
    )
    for n in range(4):
        desk.each(*desk.events(METRO, f"{BRIDGE}{n}小时"))
    assert sum("time_range" in call.query for call in world.search.calls) == 8


def test_a_mended_key_ends_a_rest(world, desk):
    engine = {"kind": "tavily", "url": world.search.url, "api_key": "tvly-wrong"}
    world.settings["search"] = [engine]
    world.search.fault = Answer("no such key: tvly-wrong", 401)
    for _ in range(4):
        desk.evidence()
    assert "resting" in str(desk.run.log.checks["search"])
    assert "tvly-wrong" not in str(desk.run.log.checks["search"])
    engine["api_key"], world.search.fault = TAVILY_KEY, None
    assert desk.evidence()


def test_a_search_that_outlasts_the_stage_leaves_its_job_out(world, desk):
    world.settings["pass_seconds"] = 3
    world.search.fault = lambda call: Answer(world.search.drip())
    assert desk.evidence() is None
    assert str(desk.run.log.checks["search"]) == "no engine answered in time"


def test_when_every_query_is_rate_limited_posts_go_out_with_what_there_is(world):
    world.settings["models"] = []
    world.settings["alerts"] |= {"after_failures": 1, "degraded_hours": 0}
    world.search.fault = Answer(status=429)
    world.hot_list(BRIDGE)
    world.feed(
        {"title": METRO, "link": "https://blog.example/1", "description": "全线设22座车站。"}
    )
    assert world.run().status == "partial-succeeded"
    posts = {post.text.split("\n")[0]: post.text for post in world.telegram.posts_in(CHANNEL)}
    assert world.outcomes(BRIDGE) == ["held"]  # it has nothing, so it waits
    assert "全线设22座车站。" in posts[METRO]
    [alert] = world.telegram.posts_in(OPERATOR)
    assert "HTTP 429" in alert.text
