"""Other programs read, copy and replace the file."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from service.pipeline.execution import PassRequest
from service.store.protocol import Put
from service.store.sqlite import SqliteStore

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"


def test_a_reader_stops_no_pass(world):
    world.hot_list(METRO)
    world.run()
    with closing(sqlite3.connect(world.folder / "store.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM entries").fetchone()
        world.hot_list(METRO, QUAKE)
        assert world.run().status == "succeeded"
    assert world.run().outputs["new"] == 0
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_a_copy_of_the_file_alone_is_whole(tmp_path):
    store = SqliteStore(tmp_path / "store.db", "", time.time)
    store.commit([Put("v", "1", 60)])
    copy = shutil.copy(tmp_path / "store.db", tmp_path / "copy.db")
    assert SqliteStore(copy, "", time.time).values(["v"]) == ["1"]


@pytest.mark.parametrize("put_back", [shutil.move, shutil.copyfile])
def test_a_restored_file_is_opened_again(world, put_back):
    world.hot_list(METRO)
    file, runner = world.folder / "store.db", world.runner()
    runner.start(PassRequest()).result()
    copy = shutil.copy(file, world.folder / "copy.db")
    runner.services.store.commit([Put("later", "x" * 100_000, 60)])
    put_back(copy, file)
    assert runner.start(PassRequest()).result().status == "succeeded"
    assert world.runner().services.store.values(["later"]) == [None]
    assert world.telegram.headlines() == [METRO]
    assert sqlite3.connect(file).execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_it_works_where_the_shared_index_cannot_be_made(tmp_path):
    (tmp_path / "store.db-shm").symlink_to(tmp_path / "missing" / "folder")
    stores = [SqliteStore(tmp_path / "store.db", "", time.time) for _ in range(2)]
    for number, store in enumerate(stores):
        store.commit([Put(str(number), "1", 60)])
    assert [store.values(["0", "1"]) for store in stores] == [["1", "1"]] * 2
