"""`hotbrief serve`, called with curl, over real captures."""

import json
import random

import pytest

from tests.world.telegram import CHANNEL, OPERATOR, TOKEN


@pytest.mark.usefixtures("on_each_store")
def test_real_captures_are_posted_once(world, real_data):
    captures = real_data / "captures"
    weibo = json.loads((captures / "weibo/ajax-hotsearch-2026-06.json").read_bytes())
    rows = weibo["data"]["realtime"]
    world.source("weibo", "weibo", weibo)
    for feed in (captures / "feeds").iterdir():
        world.source(feed.stem, "feed", feed.read_bytes())
    world.settings["search"] = [
        {"kind": "duckduckgo", "url": world.search.url, "seconds_between_queries": 0}
    ]
    world.channel["categories"] = "all"

    service = world.serve()
    first = service.trigger()
    assert (first["status"], first["outputs"]["posted"]) == ("succeeded", 3)
    assert first["outputs"]["scraped"] == 50 + 478
    assert first["outputs"]["new"] == 50 + 477  # one entry is wholly blank
    assert first["total_tokens"] > 0
    for post in world.telegram.posts_in(CHANNEL):
        assert "为何重要" in post.text
        assert 1 <= len(post.links) <= 3

    assert service.trigger()["outputs"]["new"] == 0
    assert service.stop() == 0
    log, service = service.log, world.serve()
    assert service.trigger()["outputs"]["new"] == 0

    top = rows[:10]
    random.Random(1).shuffle(top)
    rows[:10] = [row | {"realpos": rank} for rank, row in enumerate(top, 1)]
    assert service.trigger()["outputs"]["new"] == 0
    assert len(world.telegram.posts) == 3

    rows[0] = {"word": "青岚市地铁5号线开通", "realpos": 1}
    for _ in range(2):
        service.trigger()
    assert world.telegram.headlines()[3:] == ["青岚市地铁5号线开通"]
    assert world.telegram.posts_in(OPERATOR) == []
    assert TOKEN not in log + service.log
