import feedparser
import pytest

from scrapers.page import Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS
from tests.world.programs import TRIGGER_TOKEN

HOSTILE, QUAKE = '<script>alert("x")</script> & ]]> 地铁', "澄川县发生4.8级地震"
KEY = "a-read-only-key"


@pytest.fixture
def get(world):
    world.settings |= {"feeds": {"key": KEY}, "digests": [{"at": "21:00"}]}
    for title in (HOSTILE, QUAKE):
        world.hot_list(title)
        world.run(0.1)

    def get(path, headers=None, **query):
        client = world.app().test_client()
        return client.get(f"/feeds/{path}", query_string={"key": KEY} | query, headers=headers)

    return get


@pytest.mark.parametrize("form", ["rss", "atom"])
@pytest.mark.parametrize(("path", "count"), [("channels/main", 3), ("digests/daily", 1)])
def test_feedparser_reads_our_feeds_without_complaint(world, get, form, path, count):
    assert feedparser.parse(get(f"digests/daily.{form}").data).entries == []
    world.run(1)
    answer = get(f"{path}.{form}")
    feed = feedparser.parse(
        answer.data, response_headers={"content-type": answer.content_type}, sanitize_html=False
    )
    assert (feed.bozo, len(feed.entries), feed.entries[0].title[:4]) == (False, count, "每日简报")
    assert "&lt;script&gt;" in feed.entries[0].summary
    assert not any("<script" in entry.summary for entry in feed.entries)
    assert KEY not in answer.text


@pytest.mark.parametrize("form", ["rss", "atom", "json"])
def test_ids_are_stable_and_an_unchanged_feed_is_304(world, get, form):
    def items(answer):
        return read_items(SCRAPERS["feed"], Page(answer.data))

    first = get(f"channels/main.{form}")
    assert [item.title for item in items(first)] == [
        QUAKE,
        HOSTILE.replace("<", "＜") if form == "rss" else HOSTILE,
    ]
    world.run(0.1)
    assert get(f"channels/main.{form}", {"If-None-Match": first.headers["ETag"]}).status_code == 304
    world.hot_list(QUAKE, name="other")
    world.run(0.1)
    edited = get(f"channels/main.{form}", {"If-None-Match": first.headers["ETag"]}, limit=1)
    assert [item.guid for item in items(edited)] == [items(first)[0].guid]


def test_access_is_by_the_read_only_key_or_public(world, get):
    keys = (KEY, "", "wrong", TRIGGER_TOKEN)
    assert [get("channels/main.rss", key=key).status_code for key in keys] == [200, 401, 401, 401]
    assert [
        get("channels/gone.rss").status_code,
        get("channels/main.rss", limit="0").status_code,
    ] == [404, 400]
    world.settings["feeds"] = {"public": True}
    assert get("channels/main.rss", key="").status_code == 200
    world.settings["feeds"] = {}
    assert get("channels/main.rss").status_code == 404


def test_the_key_opens_nothing_else_and_cannot_be_the_token(world, get):
    client = world.app().test_client()
    assert (
        client.post("/v1/workflows/run", headers={"Authorization": f"Bearer {KEY}"}).status_code
        == 401
    )
    world.settings["feeds"]["key"] = TRIGGER_TOKEN
    assert "feeds.key" in world.cli("run").stderr
