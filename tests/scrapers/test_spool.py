import pickle
import tracemalloc

import pytest

from scrapers import ScrapeError
from scrapers.spool import Spool

MEGABYTE = 2**20


def filled(byte, megabytes):
    spool = Spool()
    for _ in range(megabytes):
        spool.write(bytes([byte]) * MEGABYTE)
    return spool


def test_many_bodies_take_little_memory_and_come_back_whole():
    tracemalloc.start()
    spools = [filled(number, 2) for number in range(30)]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * MEGABYTE
    for number, spool in enumerate(spools):
        assert pickle.loads(pickle.dumps(spool)) == bytes([number]) * 2 * MEGABYTE


def test_only_what_finds_no_room_needs_a_disk(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    assert [filled(0, 4).size for _ in range(10)] == [4 * MEGABYTE] * 10
    with pytest.raises(ScrapeError, match="TMPDIR"):
        filled(0, 20)
