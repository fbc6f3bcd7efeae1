"""What every store must do."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.store.overlay import Overlay
from service.store.protocol import (
    AddMember,
    Claim,
    Conflict,
    Delete,
    Put,
    PutFields,
    RemoveMember,
    Renew,
    TrimMembers,
)
from service.store.redis import RedisStore
from service.store.sqlite import SqliteStore
from tests.world.programs import eventually

HOUR = 3600


@pytest.fixture(params=["sqlite", "redis"])
def connect(request, tmp_path):
    """Opens another client of one store."""
    if request.param == "redis":
        url = request.getfixturevalue("redis_server").url
        return lambda prefix="p:": RedisStore(url, prefix)
    return lambda prefix="p:": SqliteStore(tmp_path / "store.db", prefix, time.time)


@pytest.fixture(params=["direct", "dry run"])
def store(request, connect):
    return connect() if request.param == "direct" else Overlay(connect(), time.time)


@pytest.mark.parametrize("text", ["", "007", "1e3", '地震 😀 "\\ \n\x00 {}'])
def test_text_comes_back_as_written(store, text):
    store.commit([Put("v", text, HOUR), PutFields("h", {"a.b": text}, HOUR)])
    store.commit([AddMember("z", text, 1.5, HOUR)])
    assert store.values(["v", "missing", "v"]) == [text, None, text]
    assert store.hashes(["missing", "h"]) == [{}, {"a.b": text}]
    assert store.members("z") == [(text, 1.5)]


def test_asking_for_nothing_gives_nothing(store):
    store.commit([])
    assert store.values([]) == store.hashes([]) == store.members("missing") == []


def test_fields_are_added_to_a_hash_until_it_is_deleted(store):
    store.commit([PutFields("h", {"a": "1", "b": "1"}, HOUR), PutFields("h", {"b": "2"}, HOUR)])
    assert store.hashes(["h"]) == [{"a": "1", "b": "2"}]
    store.commit([Delete("h"), PutFields("h", {"c": "3"}, HOUR)])
    assert store.hashes(["h"]) == [{"c": "3"}]


def test_an_index_sorts_by_score_and_then_by_text(store):
    now = 1_900_000_000.123
    scores = {"b": now, "a": now, "c": now - 0.001, "d": now + 1}
    store.commit([AddMember("z", member, score, HOUR) for member, score in scores.items()])
    assert [member for member, _ in store.members("z")] == ["c", "a", "b", "d"]
    assert store.members("z", now, now) == [("a", now), ("b", now)]
    store.commit([AddMember("z", "a", now + 2, HOUR), TrimMembers("z", now)])
    store.commit([RemoveMember("z", "d")])
    assert store.members("z") == [("a", now + 2)]
    assert store.indexes(["none", "z"]) == [[], [("a", now + 2)]]


def test_a_lost_claim_writes_nothing_of_its_batch(store):
    store.commit([Claim("seen", "first", HOUR)])
    with pytest.raises(Conflict):
        store.commit([Put("work", "1", HOUR), Claim("seen", "second", HOUR)])
    assert store.values(["seen", "work"]) == ["first", None]


def test_a_batch_can_be_repeated_after_a_lost_reply(store):
    for attempt in "12":
        store.commit([Claim("seen", "mine", HOUR), Put("work", attempt, HOUR)])
    assert store.values(["seen", "work"]) == ["mine", "2"]


@pytest.mark.parametrize("holder", [[], [Claim("lease", "theirs", HOUR)]])
def test_nothing_is_written_without_the_guard(store, holder):
    store.commit(holder)
    with pytest.raises(Conflict):
        store.commit([Put("work", "1", HOUR)], Claim("lease", "mine", HOUR))
    assert store.values(["work"]) == [None]


def test_a_large_batch_is_written_whole(store):
    keys = [str(number) for number in range(40_000)]
    store.commit([Put(key, key, HOUR) for key in keys])
    assert store.values(keys) == keys


def test_keys_expire_unless_renewed(store):
    store.commit([Put("kept", "1", 1), PutFields("h", {"a": "1"}, 1), AddMember("z", "m", 0, 1)])
    store.commit([Renew("kept", HOUR), Claim("c", "old", 1)])
    eventually(lambda: store.values(["c"]) == [None])
    store.commit([Renew("h", HOUR), Claim("c", "new", HOUR), AddMember("z", "n", 0, HOUR)])
    assert store.values(["kept", "c"]) == ["1", "new"]
    assert (store.hashes(["h"]), store.members("z")) == ([{}], [("n", 0)])


def test_one_of_many_racing_clients_wins_a_claim(connect):
    def wins(token):
        try:
            connect().commit([Claim("seen", token, HOUR)])
        except Conflict:
            return False
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(wins, "abcdefgh")) == 1


def test_prefixes_keep_installations_apart(connect):
    connect("one:").commit([Put("v", "1", HOUR)])
    assert [connect(prefix).values(["v"]) for prefix in ("one:", "two:")] == [["1"], [None]]


def test_a_dry_run_sees_the_store_and_leaves_it_alone(connect):
    def contents(store):
        return store.values(["v"]), store.hashes(["h"]), store.members("z")

    base = connect()
    base.commit([Put("v", "1", HOUR), PutFields("h", {"a": "1"}, HOUR)])
    base.commit([AddMember("z", "m", 1, HOUR)])
    before, overlay = contents(base), Overlay(base, time.time)
    overlay.commit([Delete("v"), PutFields("h", {"b": "2"}, HOUR), AddMember("z", "n", 2, HOUR)])
    assert contents(overlay) == ([None], [{"a": "1", "b": "2"}], [("m", 1), ("n", 2)])
    assert contents(base) == before
