import json
import time

import pytest

METRO, REWORDED = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了"
DISTANT = "市民坐上新线路"


@pytest.fixture(autouse=True)
def _on_the_commands_clock(world):
    world.now = time.time()


def events(world):
    return {event["title"]: event for event in json.loads(world.cli("events", "--json").stdout)}


@pytest.mark.usefixtures("on_each_store")
def test_a_split_item_is_posted_and_stays_apart(world):
    world.hot_list(METRO)
    world.hot_list(REWORDED, name="other")
    world.run()
    event = events(world)[METRO]
    assert (event["channels"], event["items"][1]["score"] > 0.4) == ({"main": "sent"}, True)
    assert "posted under that title" in world.cli("events", "split", event["id"], "1").stderr
    assert world.cli("events", "split", event["id"], "2").returncode == 0
    world.hot_list(REWORDED, name="third")
    assert [world.run().outputs["posted"] for _ in range(2)] == [1, 0]
    assert "other" not in world.telegram.posts[0].text
    assert [item["source"] for item in events(world)[REWORDED]["items"]] == ["other", "third"]


@pytest.mark.parametrize("order", [(METRO, DISTANT), (DISTANT, METRO)])
def test_an_event_merged_with_a_posted_one_is_never_posted(world, order):
    world.channel["max_per_pass"] = 1
    world.hot_list(METRO)
    world.hot_list(DISTANT, name="other")
    world.run()
    listed = events(world)
    assert world.cli("events", "merge", *(listed[title]["id"] for title in order)).returncode == 0
    world.hot_list(DISTANT, name="third")
    assert world.run().outputs["posted"] == 0
    [post] = world.telegram.posts
    assert "third #1" in post.text
    assert len(events(world)) == 1


def test_a_wrong_id_or_number_changes_nothing(world):
    world.hot_list(METRO)
    world.run()
    before = events(world)
    known = before[METRO]["id"]
    for words in (("split", "nope", "1"), ("split", known, "2"), ("merge", known, known)):
        result = world.cli("events", *words)
        assert (result.returncode, result.stderr[:6]) == (1, "Error:")
    assert events(world) == before
    assert METRO in world.cli("events", "--search", "地铁").stdout
    assert world.cli("events", "--search", "地震").stdout == "No events.\n"


def test_why_tells_the_whole_life(world):
    world.hot_list(DISTANT, METRO)
    world.run()
    world.hot_list(METRO)
    world.hot_list(REWORDED, name="other")
    world.run()
    told = world.cli("why", "五号线").stdout
    parts = (
        "first seen",
        "#2 ",
        "→ #1",
        f"merged: similar to “{METRO}”",
        "posted in main",
        "(weibo #2 0.92)",
    )
    parts += ("https://paper.example/", "brief by writer", "In main: sent", "https://t.me/news/2")
    assert [part for part in parts if part not in told] == []
    assert DISTANT not in told
