"""The text that a row points at, and what a post makes of it."""

import json
from dataclasses import replace

import pytest

from channels.message import Listing, Message
from channels.webhook_json import to_data
from scrapers.registry import SCRAPERS
from scrapers.sites import github, hackernews, thepaper, toutiao, weibo
from service.store.events import EVENTS
from tests.world.models import MODEL
from tests.world.search import web_page
from tests.world.server import Answer
from tests.world.sites import Sites, algolia, dailyhot, hacker_news, hot_list

METRO, FACT = "青岚市地铁5号线开通", "青岚市地铁5号线全长31公里，设22座车站。"
TITLE = "Tidewater compiler drops its old backend"
ARTICLE = "The Tidewater compiler has dropped the backend that it used for nine years."
THREAD = "https://news.ycombinator.com/item?id=7"
README = f"""# Tide
[![build](https://ci.example/b.svg)](https://ci.example/)
<p align="center"><a href="/docs">Docs</a> | <a href="/chat">Chat</a></p>

{ARTICLE.replace("nine", "**[nine](https://a.example/)**")}

```sh
make all.
```
"""


@pytest.fixture(autouse=True)
def _reading(world, monkeypatch):
    """Every address that is built in leads to the stand-in."""
    world.settings |= {"search": [], "models": [], "articles": {"allow_private": ["127.0.0.1"]}}
    for site in (github, hackernews, thepaper, toutiao, weibo):
        kind = site.__name__.rpartition(".")[2]
        monkeypatch.setattr(site, "_API", f"{world.sites.url}/{site._API.split('/', 3)[3]}")
        first, *others = site.SCRAPER.routes
        relayed = (route for route in others if not route.url.startswith("http"))
        routes = [replace(first, url=f"{world.sites.url}/{kind}"), *relayed]
        monkeypatch.setitem(SCRAPERS, kind, replace(site.SCRAPER, routes=routes))


def next_data(**detail):
    data = json.dumps({"props": {"pageProps": {"detailData": detail}}})
    return f'<script id="__NEXT_DATA__">{data}</script>'


def lead(text):
    return {"code": "100000", "data": {"baseInfo": {"object": {"summary": text}}}}


def requiring(header, value, page):
    return lambda call: page if call.headers[header] == value else Answer(status=403)


ARTICLE_ROW = {"Title": METRO, "ClusterIdStr": "1", "Url": "https://www.toutiao.com/article/2?a=b"}
PAPER = {"resultCode": 1, "data": {"hotNews": [{"name": METRO, "contId": "3"}]}}
# Each list, the path of its row's text, that text's page, and the quotation.
SITES = {
    "hackernews": (
        hacker_news((7, TITLE, "", 5)),
        "/v0/item/7.json",
        {"title": TITLE, "text": f"<p>{ARTICLE}"},
        ARTICLE,
    ),
    "github": (
        '<article class="Box-row"><h2><a href="/quay-labs/odd-name">x</a></h2></article>',
        "/repos/quay-labs/odd-name/readme",
        requiring("Accept", "application/vnd.github.raw+json", README),
        ARTICLE,
    ),
    "weibo": (
        {"data": {"realtime": [{"word": METRO, "word_scheme": f"#{METRO}#"}]}},
        "/ajax_topic/detail",
        requiring("Referer", "https://m.s.weibo.com/", lead(FACT)),
        FACT,
    ),
    "toutiao": (
        {"data": [ARTICLE_ROW]},
        "/i2/info/",
        {"data": {"content": f"<h1>图</h1><p>{FACT}</p>"}},
        FACT,
    ),
    "thepaper": (PAPER, "/detail/3", next_data(contentDetail={"name": "", "content": FACT}), FACT),
}


def listed(world, kind, **settings):
    rows, path, page, quote = SITES[kind]
    world.sites.serve(f"/{kind}", rows)
    world.sites.serve(path, page)
    world.settings["sources"] = [{"kind": kind, **settings}]
    return quote


def posted(world):
    assert world.run().status == "succeeded"
    [post] = world.telegram.posts
    return post


def paths(server):
    return [call.path for call in server.calls]


def story(world, page, title=TITLE, shape=hacker_news):
    url = world.sites.serve("/story", page)
    world.source("hackernews", "hackernews", shape((7, title, url, 284)))
    return url


@pytest.mark.parametrize("kind", SITES)
def test_a_rows_text_is_quoted_without_search(world, kind):
    quote = listed(world, kind, cookie="SUB=secret")
    assert f"“{quote}”" in posted(world).text
    assert "Cookie" not in world.sites.calls[-1].headers


@pytest.mark.parametrize("kind", SITES)
@pytest.mark.parametrize("why", ["own url", "no budget", "private"])
def test_no_built_in_address_is_asked(world, kind, why):
    listed(world, kind, **{"url": f"{world.sites.url}/{kind}"} if why == "own url" else {})
    changes = {"no budget": {"max_per_pass": 0}, "private": {"allow_private": []}}
    world.settings["articles"] |= changes.get(why, {})
    text = posted(world).text
    assert paths(world.sites) == [f"/{kind}"]
    assert "“" not in text
    assert "未找到" not in text


@pytest.mark.parametrize("kind", SITES)
@pytest.mark.parametrize("answer", [Answer(status=429), "null", "<html>", {"data": 3}])
def test_a_failed_lookup_is_only_no_text(world, kind, answer):
    listed(world, kind)
    world.sites.serve(SITES[kind][1], answer)
    assert "“" not in posted(world).text


def test_a_topics_advert_is_no_evidence_and_a_plain_word_is_not_looked_up(world):
    listed(world, "weibo")
    world.sites.serve("/ajax_topic/detail", lead("云朵奶茶第二杯半价，快来参加。"))
    assert "“" not in posted(world).text
    world.sites.serve("/weibo", hot_list("栖霞湾跨海大桥临时封闭"))
    assert world.run(hours_later=1).outputs["posted"] == 1
    assert [call.query.get("q") for call in world.sites.calls] == [None, f"#{METRO}#", None]


def test_a_site_is_asked_through_its_sources_proxy(world):
    with Sites() as proxy:
        proxy.pages = world.sites.pages
        quote = listed(world, "thepaper", proxy=proxy.url)
        assert quote in posted(world).text
    assert world.sites.calls == []


def test_a_row_that_came_through_an_aggregator_is_read_and_credited(world):
    url = world.sites.serve("/story", web_page(ARTICLE))
    world.sites.serve("/relay/hackernews", dailyhot("hackernews", [{"title": TITLE, "url": url}]))
    world.settings["aggregators"] = [{"kind": "dailyhot", "url": f"{world.sites.url}/relay"}]
    world.settings["sources"] = [{"kind": "hackernews"}]
    assert f"“{ARTICLE}” — 127.0.0.1" in posted(world).text


@pytest.mark.parametrize("shape", [hacker_news, algolia])
def test_a_story_has_its_article_its_points_and_its_discussion(world, shape):
    url = story(world, web_page(ARTICLE), shape=shape)
    post = posted(world)
    assert f"“{ARTICLE}” — 127.0.0.1" in post.text
    assert "💬 284 分 · 讨论" in post.text
    assert post.links == [url, THREAD]


def test_a_posters_words_are_not_credited_to_the_article(world):
    url = world.sites.serve("/story", Answer(status=403))
    world.source("hackernews", "hackernews", algolia((7, TITLE, url, 1), story_text="I made it."))
    post = posted(world)
    assert "“I made it.” — Hacker News" in post.text
    assert url in post.links


def test_a_webhook_gets_the_points_and_the_discussion():
    data = to_data(Message(headline=TITLE, listings=(Listing("Hacker News", 1, 284, THREAD),)))
    assert data["listings"] == [
        {"source": "Hacker News", "rank": 1, "points": 284, "discussion_url": THREAD}
    ]
    assert all("284 points" in data[f] and THREAD in data[f] for f in ("text", "markdown", "html"))


def test_new_points_alone_change_neither_the_post_nor_the_event(world):
    url = story(world, web_page(ARTICLE))
    posted(world)

    def state():
        event = EVENTS.get(world.runner().services.store, world.decisions(TITLE)[0].event)
        return event, len(world.telegram.calls)

    before = state()
    world.sites.serve("/hackernews", hacker_news((7, TITLE, url, 999)))
    world.run(hours_later=0.1)
    assert state() == before


def test_the_article_is_ahead_of_search_and_outlives_its_failure(world):
    world.settings["search"] = [{"kind": "searxng", "url": world.search.url}]
    hit = {"title": TITLE, "text": "Users have until May.", "url": f"{world.sites.url}/hit"}
    world.search.articles = lambda query: [hit]
    story(world, web_page(ARTICLE))
    assert f"“{ARTICLE}”" in posted(world).text
    assert world.search.queries == [TITLE]

    world.search.fault, world.settings["pass_seconds"] = lambda _: Answer(world.search.drip()), 5
    url = world.sites.serve("/metro", web_page(FACT))
    world.sites.serve("/hackernews", hacker_news((8, METRO, url, 9)))
    world.run(hours_later=1)
    assert f"“{FACT}”" in world.telegram.posts[-1].text


def test_a_witty_title_is_known_by_the_pages_own(world):
    witty, page = "Nobody mourns a faithful mule", web_page(ARTICLE)
    story(world, replace(page, body=page.body.replace(b">Paper<", f">{witty}<".encode())), witty)
    assert f"“{ARTICLE}”" in posted(world).text


@pytest.mark.parametrize("title", [TITLE, "Tidewater"])
@pytest.mark.parametrize(
    "page",
    [
        web_page(f"{ARTICLE} Subscribe now to continue reading."),
        web_page("Please sign in. Tidewater compiler news is for our readers."),
        Answer(status=302, headers={"Location": "/"}),
    ],
    ids=["paywall", "login", "front page"],
)
def test_a_wall_is_no_evidence(world, page, title):
    world.sites.serve("/", web_page(ARTICLE))
    story(world, page, title)
    assert "“" not in posted(world).text


def test_a_page_about_something_else_is_no_evidence(world):
    story(world, web_page("Whisk three eggs, and fry them gently. " * 30))
    assert "“" not in posted(world).text


def test_an_article_is_read_under_a_title_that_its_submitter_reworded(world):
    text = "The compiler has a new backend, which makes builds twice as fast. " * 20
    story(world, web_page(text), "Show HN: I spent two years on my hobby compiler")
    assert "“The compiler has a new backend" in posted(world).text


def test_rows_and_hits_share_the_budget(world):
    world.settings["search"] = [{"kind": "searxng", "url": world.search.url}]
    world.settings["articles"]["max_per_pass"] = 1
    world.search.articles = lambda q: [{"title": q, "text": ARTICLE, "url": world.sites.url + "/a"}]
    story(world, Answer(status=404))
    assert f"“{ARTICLE}”" in posted(world).text
    assert paths(world.sites) == ["/hackernews", "/story"]


def test_a_model_is_given_no_echo_and_can_see_a_cut(world):
    world.settings["models"] = [
        {"kind": "ollama", "url": world.models.url, "name": MODEL, "tier": "heavy"}
    ]
    sent = []
    world.models.write = lambda data: sent.append(data) or "{}"
    world.feed({"title": METRO, "description": f"【{METRO}】{FACT}首周还可..."})
    world.run()
    assert [snippet["text"] for snippet in sent[0]["evidence"]] == [f"{FACT}首周还可..."]
