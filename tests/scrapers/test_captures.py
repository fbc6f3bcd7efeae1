"""Every real response gives what the captures' own index says."""

import pytest

from scrapers._errors import Blocked
from scrapers._page import Page
from scrapers._registry import SCRAPERS

KINDS = {"weibo": "weibo", "feeds": "feed"}


@pytest.fixture(params=KINDS)
def folder(request, real_data):
    return real_data / "captures" / request.param


def indexed(folder):
    """Each file's row of the index, as a dict."""
    columns = "file source endpoint captured origin licence entries title state".split()
    lines = (folder.parent / "README.md").read_text(encoding="utf-8").splitlines()
    rows = [line[2:-2].split(" | ") for line in lines if line.startswith(f"| `{folder.name}/")]
    assert len(rows) == len(list(folder.iterdir())) > 0
    return {folder.parent / row[0].strip("`"): dict(zip(columns, row, strict=True)) for row in rows}


def test_each_capture_gives_its_entries_or_says_blocked(folder):
    scraper = SCRAPERS[KINDS[folder.name]]
    for file, row in indexed(folder).items():
        page = Page(file.read_bytes())
        if file.name.startswith("blocked-"):
            with pytest.raises(Blocked):
                scraper.read(page)
            continue
        items = scraper.read(page)
        assert len(items) == int(row["entries"]), file.name
        first = items if "first entry has no title" in row["state"] else items[:1]
        assert row["title"] in [item.title for item in first], file.name
