"""Every real response gives what the captures' own index says."""

import re

import feedparser
import pytest

from scrapers import Blocked, Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS

SITES = [kind for kind, scraper in SCRAPERS.items() if scraper.routes]
STREAMS = ("36kr", "wallstreetcn", "cls")


def indexed(folder):
    """Each file's row of the index, as a dict."""
    columns = "file source endpoint captured origin licence entries title state".split()
    lines = (folder.parent / "README.md").read_text(encoding="utf-8").splitlines()
    rows = [line[2:-2].split(" | ") for line in lines if line.startswith(f"| `{folder.name}/")]
    assert len(rows) == len(list(folder.iterdir())) > 0
    return {folder.parent / row[0].strip("`"): dict(zip(columns, row, strict=True)) for row in rows}


@pytest.mark.parametrize("kind", [*SITES, "feed"])
def test_each_capture_gives_its_entries(real_data, kind):
    folder = real_data / "captures" / ("feeds" if kind == "feed" else kind)
    for file, row in indexed(folder).items():
        if file.name.startswith("blocked-"):
            continue
        items = read_items(SCRAPERS[kind], Page(file.read_bytes()))
        adverts = sum(map(int, re.findall(r"the count includes (\d+)", row["state"])))
        assert len(items) == int(row["entries"]) - adverts, file.name
        first = items if "first entry has no title" in row["state"] else items[:1]
        assert row["title"] in [item.title for item in first], file.name
        if kind != "feed":
            ranks = [None] * len(items) if kind in STREAMS else list(range(1, len(items) + 1))
            assert [item.rank for item in items] == ranks, file.name
            assert len({item.url for item in items if item.url}) == len(items), file.name


def test_each_wall_says_blocked(real_data):
    files = list((real_data / "captures").glob("*/blocked-*"))
    assert files
    for file in files:
        for kind in [file.parent.name] if file.parent.name in SITES else SCRAPERS:
            with pytest.raises(Blocked, match="blocked"):
                read_items(SCRAPERS[kind], Page(file.read_bytes()))


def test_every_dated_entry_has_its_date(real_data):
    for file in (real_data / "captures/feeds").glob("*.xml"):
        entries = map(dict, feedparser.parse(file.read_bytes()).entries)
        written = [bool(entry.get("published") or entry.get("updated")) for entry in entries]
        items = read_items(SCRAPERS["feed"], Page(file.read_bytes()))
        assert [bool(item.published) for item in items] == written, file.name
