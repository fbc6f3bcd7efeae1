"""`formats/` holds what each released format wrote, from invented news. Never rewrite a file there.

Each store has told three events and a digest, and a fourth event is waiting for its turn.
"""

import sqlite3
from datetime import datetime
from pathlib import Path

import pytest

from service.store.backup import read_backup, restore
from service.store.digests import EDITIONS, edition_id
from service.store.format import FORMAT_MARK
from service.store.lease import between_passes
from service.store.sources import CHECKPOINTS, checkpoint_id
from tests.world.sites import rss
from tests.world.telegram import CHANNEL, OPERATOR

FORMATS = Path(__file__).parent / "formats"
QUAKE, ROCKET, BANK = "澄川县发生4.8级地震", "星槎三号卫星发射成功", "望舒银行宣布降息"
FEEDS_OWN = '%"is_feed":true%'
ENTRY = {"title": "云杉汽车召回十万辆", "link": "https://example.org/recall"}


@pytest.fixture(autouse=True)
def _as_when_it_was_written(world):
    world.now = datetime.fromisoformat("2030-03-05T09:00:00+08:00").timestamp()
    world.settings["digests"] = [{"name": "daily", "at": "08:30"}]
    world.hot_list(QUAKE, ROCKET, BANK)
    world.feed(ENTRY)


def goes_on_where_it_stopped(world):
    assert (world.outcomes(QUAKE), world.outcomes(BANK)) == (["posted"], ["held"])
    edition = EDITIONS.get(world.runner().services.store, edition_id("daily", "2030-03-05"))
    assert len(edition.items) == 3
    report = world.run()
    assert (report.status, report.outputs["problems"]) == ("succeeded", [])
    assert (world.telegram.headlines(CHANNEL), world.telegram.posts_in(OPERATOR)) == ([BANK], [])


def test_the_current_format_has_its_files():
    assert {file.suffix for file in FORMATS.glob(f"{FORMAT_MARK.value}.*")} == {".sql", ".jsonl"}


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("?.sql")), ids=lambda file: file.name)
def test_a_sqlite_file_opens(world, dump):
    database = sqlite3.connect(world.folder / "store.db")
    database.executescript(dump.read_text(encoding="utf-8"))
    database.close()
    goes_on_where_it_stopped(world)


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("backup", sorted(FORMATS.glob("*.jsonl")), ids=lambda file: file.name)
def test_a_backup_opens(world, backup):
    store = world.runner().services.store
    keys = read_backup(backup.read_text(encoding="utf-8").splitlines(), world.now)
    with between_passes(store, 10, 10) as lease:
        restore(store, keys, lease, replace=False)
    goes_on_where_it_stopped(world)


def test_the_rows_that_format_1_never_read_do_not_flood_the_channel(world):
    with sqlite3.connect(world.folder / "store.db") as database:
        database.executescript((FORMATS / "1.sql").read_text(encoding="utf-8"))
    rows = [{"word": f"Topic {chr(97 + n) * 5}", "realpos": 11 + n} for n in range(20)]
    world.sites.pages["/weibo"]["data"]["realtime"] += rows
    for _ in range(2):
        world.run()
    assert world.telegram.headlines(CHANNEL) == [BANK]
    assert world.outcomes(rows[0]["word"]) == ["baseline"]


@pytest.mark.parametrize("name", ["blog", "renamed"])
def test_the_entries_that_format_1_knew_stay_known_after_their_keys_expire(world, name):
    del world.settings["digests"], world.settings["sources"][0]
    # The checkpoint's id comes from the feed's address, whose port differs from run to run.
    key = "hotbrief:" + CHECKPOINTS.key(checkpoint_id(world.runner().services.settings.sources[0]))
    with sqlite3.connect(world.folder / "store.db") as database:
        database.executescript((FORMATS / "1.sql").read_text(encoding="utf-8"))
        moved = database.execute("UPDATE entries SET key = ? WHERE value LIKE ?", (key, FEEDS_OWN))
    assert moved.rowcount == 1
    world.settings["sources"][0]["name"] = name
    assert [world.run(hours_later=24 * days).outputs["new"] for days in (0, 0, 10)] == [0, 0, 0]
    world.sites.serve("/blog", rss(ENTRY, {"title": "北渡大桥夜间封闭"}))
    assert world.run().outputs["new"] == 1


def test_a_link_that_format_1_knew_can_be_reused_once_its_entry_has_been_read(world):
    del world.settings["digests"], world.settings["sources"][0]
    with sqlite3.connect(world.folder / "store.db") as database:
        database.executescript((FORMATS / "1.sql").read_text(encoding="utf-8"))
    assert world.run().outputs["new"] == 0
    world.sites.serve("/blog", rss(ENTRY | {"title": "北渡大桥夜间封闭"}))
    assert world.run().outputs["new"] == 1
    assert world.telegram.headlines(CHANNEL)[-1] == "北渡大桥夜间封闭"
