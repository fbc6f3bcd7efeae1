"""`hot` and `trend`, as commands and as routes."""

import json
import time
from contextlib import closing

import pytest

from service.store.lease import between_passes
from tests.world.news import METRO, QUAKE
from tests.world.programs import TRIGGER_TOKEN
from tests.world.server import Answer

QUESTIONS = {"/v1/hot": ["hot"], "/v1/trend?q=青岚+地铁": ["trend", "青岚", "地铁"]}


@pytest.fixture(autouse=True)
def _ten_minutes_ago(world):
    """Commands go by the real clock."""
    world.now = time.time() - 600
    world.hot_list(METRO, QUAKE)


def get(world, path, token=TRIGGER_TOKEN):
    return world.app().test_client().get(path, headers={"Authorization": f"Bearer {token}"})


def ageless(answer):
    return answer | {"last_pass": answer["last_pass"]["at"]} if "days" in answer else answer


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("path", QUESTIONS)
def test_both_give_the_same_json_during_a_pass_and_touch_nothing(world, path):
    world.run()
    world.now = time.time()
    calls = len(world.sites.calls), len(world.telegram.calls)
    with closing(world.runner().services.store) as store, between_passes(store, 600, 0):
        before = world.stored()
        command, route = world.cli(*QUESTIONS[path], "--json"), get(world, path)
        assert world.stored() == before
    assert ageless(json.loads(command.stdout)) == ageless(route.json)
    assert METRO in command.stdout
    assert (len(world.sites.calls), len(world.telegram.calls)) == calls


@pytest.mark.parametrize("path", QUESTIONS)
def test_the_routes_need_the_token(world, path):
    assert get(world, path, "wrong").status_code == 401


def test_the_array_of_hot_has_its_notes_beside_it(world):
    world.run()
    route = get(world, "/v1/hot?limit=1")
    assert (len(route.json), route.headers["X-Total-Count"]) == (1, "2")
    assert route.headers["X-Last-Pass"] == route.json[0]["read_at"]
    assert "上一轮在 10 分钟前" in world.cli("hot", "--json").stderr


def test_the_route_names_a_source_that_could_not_be_read(world):
    world.source("lost", "weibo", Answer("gone", 404))
    world.run()
    assert get(world, "/v1/hot").headers["X-Unread"] == "lost"


def test_the_tables_speak_the_operators_language(world):
    world.run()
    heading, row, *_, age = world.cli("hot").stdout.splitlines()
    assert heading.split() == ["标题", "榜单", "走势", "类别", "新闻价值", "首次出现", "已发送"]
    assert row.split()[:5] == [METRO, "微博", "#1", "★", "新上榜"]
    assert age.startswith("上一轮在 10 分钟前")
    world.settings["language"] = "en"
    text = world.cli("trend", "地铁").stdout
    assert all(words in text for words in (METRO, "Weibo #1", "█", "The words were first on Weibo"))


@pytest.mark.parametrize(
    ("has_run", "arguments", "status", "words"),
    [
        (False, ["hot"], 0, "No pass is on record"),
        (False, ["trend", "地铁"], 0, "No pass is on record"),
        (True, ["hot", "--category", "sports"], 0, "Nothing that is listed now matches"),
        (True, ["trend", "台风"], 0, "No title of the last 14 days matches “台风”"),
        (True, ["hot", "--limit", "1"], 0, "1 of 2 events"),
        (True, ["hot", "--source", "wiebo"], 2, "weibo"),
        (True, ["trend", " "], 2, "give a word"),
    ],
)
def test_a_command_with_little_to_show_says_why(world, has_run, arguments, status, words):
    world.settings["language"] = "en"
    if has_run:
        world.run()
    command = world.cli(*arguments)
    assert command.returncode == status
    assert words in (command.stderr if status else command.stdout)


def test_a_missing_store_gives_empty_json_and_is_not_made(world):
    assert get(world, "/v1/hot").json == []
    answer = get(world, "/v1/trend?q=地铁").json
    assert (answer["events"], answer["days"], answer["last_pass"]) == ([], [], None)
    assert not list(world.folder.glob("store.db*"))


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/v1/trend", "give a word"),
        (f"/v1/trend?q={'青' * 201}", "at most 200"),
        ("/v1/trend?q=地铁&limit=many", "limit"),
        ("/v1/hot?limit=-1", "limit"),
        ("/v1/hot?category=sprots", "sports"),
    ],
)
def test_a_route_names_a_bad_argument(world, path, words):
    answer = get(world, path)
    assert (answer.status_code, answer.json["code"]) == (400, "invalid_param")
    assert words in answer.json["message"]


@pytest.mark.parametrize("path", ["/v1/hot?source=blog", "/v1/trend?q=地铁"])
def test_a_feeds_key_is_in_no_answer(world, path):
    key = "k3y0123456789abcdef"
    world.feed({"title": "青岚地铁的私人周报", "link": f"https://blog.example/1?token={key}"})
    world.settings["sources"][-1]["url"] += f"?token={key}"
    world.run()
    answer = get(world, path).text
    assert "私人周报" in answer
    assert key not in answer
