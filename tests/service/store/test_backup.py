import sqlite3
import time

import pytest

from service.store.backup import restore
from service.store.lease import between_passes
from service.store.protocol import AddMember, Put, StoreError

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"


@pytest.fixture
def backup(world):
    """Of a SQLite store with one post sent and one waiting."""
    world.now = time.time()
    world.channel["max_per_pass"] = 1
    world.hot_list(METRO, QUAKE)
    world.run()
    file = world.folder / "backup.jsonl"
    assert world.cli("store", "export", file).returncode == 0
    return file


def contents(world):
    return {entry.key: entry for entry in world.runner().services.store.entries()}


def test_a_store_moves_to_redis_and_back_with_its_expiries(world, backup, redis_server):
    before = contents(world)
    redis_server.client.set("bystander", "1")
    world.settings["store"] = {"url": redis_server.url, "prefix": "b[y]*"}
    assert world.cli("store", "import", backup).returncode == 0
    backup.write_bytes(
        b"\xef\xbb\xbf" + world.cli("store", "export").stdout.replace("\n", "\r\n\r\n").encode()
    )
    world.settings["store"] = {"url": f"sqlite:///{world.folder}/again.db"}
    assert world.cli("store", "import", backup).returncode == 0
    after = contents(world)
    lasting = {key: entry for key, entry in before.items() if entry.seconds > 60}
    assert after.keys() <= before.keys()
    assert all(after[key].content == entry.content for key, entry in lasting.items())
    assert all(abs(after[key].seconds - entry.seconds) <= 5 for key, entry in lasting.items())
    world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_a_store_in_use_is_replaced_only_on_request(world, backup):
    world.run()
    assert "--replace" in world.cli("store", "import", backup).stderr
    assert world.outcomes(QUAKE) == ["held", "posted"]
    assert world.cli("store", "import", backup, "--replace").returncode == 0
    assert world.outcomes(QUAKE) == ["held"]


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[:3] + lines[4:], "cut short"),
        (lambda lines: [lines[0], "{", *lines[2:]], "line 2"),
        (lambda lines: ['{"hotbrief_format": 99}', *lines[1:]], "upgrade hotbrief"),
        (lambda lines: [], "not a hotbrief backup"),
    ],
)
def test_a_spoilt_backup_changes_nothing(world, backup, spoil, named):
    before = contents(world).keys()
    backup.write_text("\n".join(spoil(backup.read_text().splitlines())))
    result = world.cli("store", "import", backup, "--replace")
    assert (result.returncode, named in result.stderr) == (1, True)
    assert {key for key in before if not key.startswith("pause")} <= contents(world).keys()


def test_a_store_of_a_newer_format_is_refused_untouched(world, backup):
    database = sqlite3.connect(world.folder / "store.db", isolation_level=None)
    database.execute("UPDATE entries SET value = '99' WHERE key = 'hotbrief:format'")
    before, world.settings["language"] = list(database.iterdump()), "en"
    for words in (
        ["run"],
        ["store", "export"],
        ["store", "import", backup, "--replace"],
        ["events"],
    ):
        result = world.cli(*words)
        assert (result.returncode, "upgrade hotbrief" in result.stderr) == (1, True)
    assert list(database.iterdump()) == before


def test_an_empty_store_never_overwrites_a_backup(world, backup):
    saved = backup.read_bytes()
    world.settings["store"]["prefix"] = "mistyped:"
    assert "the store is empty" in world.cli("store", "export", backup).stderr
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (saved, 0o600)


def test_another_installation_under_a_longer_prefix_is_left_alone(world, backup):
    store = world.settings["store"]
    store["prefix"] = "hotbrief:en:"
    world.run()
    store["prefix"] = "hotbrief:"
    assert '"en:' not in world.cli("store", "export").stdout
    assert world.cli("store", "import", backup, "--replace").returncode == 0
    store["prefix"] = "hotbrief:en:"
    assert world.outcomes(METRO) == ["posted"]


@pytest.mark.parametrize("prefix", ["", "shop:"])
def test_another_program_under_the_same_prefix_is_left_alone(world, backup, redis_server, prefix):
    theirs = [prefix + key for key in ("shop:session:1", "item:42", "cart")]
    for key in theirs:
        redis_server.client.set(key, "theirs", ex=600)
    world.settings["store"] = {"url": redis_server.url, "prefix": prefix}
    assert world.cli("store", "import", backup).returncode == 0
    world.runner().services.store.commit([Put("newer:kind", "ours", 600)])
    exported = world.cli("store", "export").stdout
    assert ("theirs" in exported, "newer:kind" in exported) == (False, True)
    replaced = world.cli("store", "import", backup, "--replace")
    assert ("store.prefix" in replaced.stderr, replaced.returncode) == (not prefix, not prefix)
    assert ("newer:kind" in contents(world)) == (not prefix)
    assert redis_server.client.mget(theirs) == ["theirs"] * 3


def test_a_large_import_that_stops_holds_passes_until_it_is_run_again(
    world, backup, redis_server, monkeypatch
):
    world.settings["store"]["url"] = redis_server.url
    store, sizes = world.runner().services.store, []
    commit = store.commit

    def failing(writes, guard):
        sizes.append(len(writes))
        if len(sizes) == 2:
            raise StoreError("stopped")
        commit(writes, guard)

    keys = [[AddMember("bare", str(number), 1, 600) for number in range(12_000)]]
    with between_passes(store, 30, 1) as lease, monkeypatch.context() as patch:
        patch.setattr(store, "commit", failing)
        with pytest.raises(StoreError):
            restore(store, keys, lease, replace=False)
    assert sizes == [5000, 5000]
    assert "store import" in world.run().error
    assert world.cli("store", "import", backup).returncode == 0
    assert (world.run().status, world.telegram.headlines()) == ("succeeded", [METRO, QUAKE])
