"""A record that cannot be read is named, set aside and told, and the pass goes on."""

import sqlite3
from contextlib import closing

import pytest

from service.store.outbox import State, unfinished_work
from service.store.protocol import AddMember, Delete, Put, PutFields
from tests.world.programs import TRIGGER_TOKEN
from tests.world.telegram import OPERATOR

METRO, QUAKE, ROCKET = "青岚市地铁5号线开通", "澄川县发生4.8级地震", "星槎三号卫星发射成功"
HOUR = 3600

pytestmark = pytest.mark.usefixtures("on_each_store")


@pytest.fixture(autouse=True)
def _one_posted_and_one_waiting(world, on_each_store):
    world.settings["language"] = "en"
    world.channel["max_per_pass"] = 1
    world.hot_list(METRO, QUAKE)
    world.run()
    world.channel["max_per_pass"] = 5


@pytest.fixture
def store(world, on_each_store):
    with closing(world.runner().services.store) as store:
        yield store


def contents(store, prefix):
    return {e.key: e.content for e in store.backend.entries() if e.key.startswith(prefix)}


def alerts(world):
    return [post.text for post in world.telegram.posts_in(OPERATOR)]


def write_bytes(world, store, key, raw):
    if world.settings["store"]["url"].startswith("redis"):
        store.backend._redis.set(f"hotbrief:{key}", raw)
        return
    with closing(sqlite3.connect(world.folder / "store.db")) as database, database:
        database.execute("UPDATE entries SET value = ? WHERE key = ?", (raw, f"hotbrief:{key}"))


def pages_open(world, *paths):
    client = world.app().test_client()
    client.post("/login", data={"token": TRIGGER_TOKEN})
    headers = {"Authorization": f"Bearer {TRIGGER_TOKEN}"}
    paths = ("/", "/events", "/review", "/sources", "/digests", "/metrics", *paths)
    paths += ("/hot", "/trend?q=青岚")
    return {client.get(path, headers=headers).status_code for path in paths} == {200}


@pytest.mark.parametrize("kind", ["health:", "alert:watch", "format"])
def test_it_is_named_kept_and_told_once(world, store, kind):
    [key] = contents(store, kind)
    store.commit([Put(key, "{", HOUR)])
    report = world.run()
    assert (report.status, f"`{key}`" in report.error) == ("partial-succeeded", True)
    assert world.run().status == "succeeded"
    assert world.telegram.headlines() == [METRO, QUAKE]
    [alert], [(place, kept)] = alerts(world), contents(store, f"unreadable:{key}").items()
    assert (place in alert, kept) == (True, "{")


@pytest.mark.parametrize("form", ["text", "empty", "bytes", "hash", "index"])
def test_with_every_key_damaged_the_readers_and_the_pass_go_on(world, store, form):
    for key in contents(store, ""):
        if form == "bytes":
            write_bytes(world, store, key, b'"\xff"')
            continue
        writes = {"hash": PutFields(key, {"a": "b"}, HOUR), "index": AddMember(key, "{", 1, HOUR)}
        store.commit([Delete(key), writes.get(form, Put(key, "{" * (form == "text"), HOUR))])
    before = contents(store, "")
    assert pages_open(world)
    assert world.run(dry_run=True).error is None
    assert contents(store, "") == before
    world.hot_list(METRO, ROCKET)
    assert world.run().status == "partial-succeeded"
    assert world.telegram.headlines() == [METRO, ROCKET]
    assert "set aside" in alerts(world)[0]


@pytest.mark.parametrize("damage", [Put, PutFields])
def test_unreadable_work_is_not_posted_again(world, store, damage):
    [event] = [decision.event for decision in world.decisions(METRO)]
    key = f"work:main:{event}"
    store.commit([Delete(key), damage(key, "{" if damage is Put else {"a": "b"}, HOUR)])
    for name in ("second", "third"):
        world.hot_list(METRO, name=name)
        world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]
    assert (len(alerts(world)), pages_open(world, f"/events/{event}")) == (1, True)


@pytest.mark.parametrize("kind", ["event", "work:main"])
def test_what_waited_on_it_leaves_the_queue_with_a_reason(world, store, kind):
    [work] = unfinished_work(store, "main")
    store.commit([Put(f"{kind}:{work.event}", "[]", HOUR)])
    world.run()
    assert unfinished_work(store, "main") == []
    [stored] = contents(store, f"work:main:{work.event}").values()
    assert State.UNKNOWN in stored
    assert "unreadable_record" in stored


def test_a_damaged_queue_is_made_again(world, store):
    store.commit([Delete("queue:main"), Put("queue:main", "{", HOUR)])
    world.run(), world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_one_bad_entry_costs_the_ledger_only_itself(world, store):
    store.commit([AddMember(key, "{", world.now, HOUR) for key in ("ledger", "calls")])
    runner = world.runner()
    client = world.app(runner).test_client()
    client.post("/login", data={"token": TRIGGER_TOKEN})
    assert client.get("/").status_code == 200
    client.post("/v1/workflows/run", headers={"Authorization": f"Bearer {TRIGGER_TOKEN}"})
    assert list(contents(store, "unreadable:ledger").values()) == ["{"]
    assert "{" not in dict(store.members("ledger"))
    assert (world.outcomes(METRO), "`ledger`" in alerts(world)[0]) == (["posted"], True)


def test_bytes_that_are_not_text_stop_no_backup_and_no_command(world, store):
    [key] = contents(store, "health:")
    write_bytes(world, store, key, b"\xff\xfe")
    assert key in world.cli("sources").stderr
    world.run()
    assert r"\\xff\\xfe" in world.cli("store", "export").stdout


@pytest.mark.parametrize("on_each_store", ["redis"], indirect=True)  # in SQLite, every key expires
def test_a_lease_that_would_never_end_holds_no_pass_for_long(world, store):
    store.backend._redis.rpush("hotbrief:lease", "{")
    world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_a_record_that_was_mended_meanwhile_stays(world, store):
    [(key, good)] = contents(store, "totals:").items()
    store.commit([Put(key, "{", HOUR)])
    client = world.app().test_client()
    headers = {"Authorization": f"Bearer {TRIGGER_TOKEN}"}
    client.get("/metrics", headers=headers)
    store.commit([Put(key, good, HOUR)])
    assert client.post("/v1/workflows/run", headers=headers).json["data"]["status"] == "succeeded"


@pytest.mark.parametrize("kind", ["orders", "entries:", "pause:"])
def test_a_bad_order_entry_or_pause_is_told_and_costs_no_post(world, store, kind):
    world.feed({"title": ROCKET})
    world.run()
    [key] = contents(store, kind) or [kind]
    store.commit([Put(key, "{", HOUR) if kind == "pause:" else AddMember(key, "{", 1, HOUR)])
    world.feed({"title": ROCKET}, {"title": "北渡大桥夜间封闭"})
    report = world.run()
    assert (report.outputs["posted"], f"`{key}`" in report.error) == (1, True)
