"""A store that 67734d6 wrote, taken in the middle of a send, with work in every state."""

import json
import sqlite3
from datetime import datetime
from pathlib import Path

import pytest

from service.store.outbox import WORK, State

FORMATS = Path(__file__).parent / "formats"
TITLES = {
    "sent": "青岚市地铁5号线开通",
    "stale": "澄川山体滑坡致3人遇难",
    "baseline": "南浦港口恢复通航",
    "filtered": "新剧云间客大结局",
    "failed": "北麓机场扩建获批",
    "unknown": "西塘水库开闸放水",
    "dismissed": "东屿大桥限行调整",
    "merged": "栖霞湾新线首班车发出",
    "doubted": "澄川山体滑坡已致12人遇难",
    "sending": "星槎三号卫星发射成功",
    "written": "望舒银行宣布降息",
    "pending": "云杉汽车召回十万辆",
}


@pytest.fixture(params=["sqlite", "redis"], autouse=True)
def _as_when_it_was_written(request, world):
    world.now = datetime.fromisoformat("2030-03-05T12:50:00+08:00").timestamp()
    world.settings["alerts"] = {}
    world.channel |= {"exclude": ["云间客"], "max_per_day": 200}
    world.hot_list(*TITLES.values(), top=20)
    if request.param == "sqlite":
        database = sqlite3.connect(world.folder / "store.db")
        database.executescript((FORMATS / "1-every-state.sql").read_text("utf-8"))
        database.close()
        return
    redis = request.getfixturevalue("redis_server")
    world.settings["store"]["url"] = redis.url
    for command in map(json.loads, (FORMATS / "1-every-state.redis").read_bytes().splitlines()):
        redis.client.execute_command(*command)
        redis.client.expire(command[1], 3600)


def stored_work(world):
    """By id: as it is stored, and as it is read."""
    store = world.runner().services.store
    entries = (entry for entry in store.entries() if entry.key.startswith("work:"))
    stored = {entry.key.removeprefix("work:"): json.loads(entry.content) for entry in entries}
    return stored, WORK.load(store, stored)


def is_part_of(old, new):
    """Records gain fields, at any depth."""
    if isinstance(old, dict):
        return all(name in new and is_part_of(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


def test_every_field_of_every_piece_of_work_is_read(world):
    stored, read = stored_work(world)
    assert {work.state for work in read.values()} == set(State)
    for name, work in read.items():
        assert is_part_of(stored[name], json.loads(WORK.put(name, work, 1).value))


def test_a_pass_finishes_what_was_unfinished_and_repeats_nothing(world):
    before, _ = stored_work(world)
    posts = [world.telegram.post_as_admin(TITLES[state]) for state in ("sent", "stale")]
    assert world.run().outputs["new"] == 0
    assert set(world.telegram.headlines()[2:]) == {TITLES["written"], TITLES["pending"]}
    assert (len(world.telegram.posts), [post.edits for post in posts]) == (4, [0, 1])
    after, _ = stored_work(world)
    changes = {before[name]["state"]: work["state"] for name, work in after.items()}
    assert {old: new for old, new in changes.items() if old != new} == {
        **dict.fromkeys(("pending", "written", "stale"), "sent"),
        **dict.fromkeys(("sending", "doubted"), "unknown"),
    }


def test_its_reasons_still_show(world):
    assert "the operator dismissed it" in world.cli("why", TITLES["dismissed"]).stdout
    [decision] = json.loads(world.cli("why", TITLES["filtered"], "--json").stdout)
    assert decision["reason"] == "a title has `云间客` (exclude, keyword_file)"
