import tomllib

import pytest

from service.config.settings import Settings

OPML = """<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title>Mine</title></head><body><outline text="Folder">
<outline type="rss" text="潮汐, &quot;风&quot;" xmlUrl="https://a.example/rss?a=1&amp;b=2"/>
<outline type="rss" text="Notes" xmlUrl="feed://b.example/rss"/>
</outline>
<outline type="rss" title="Notes" xmlUrl=" https://c.example/rss "/>
<outline type="rss" xmlUrl="https://d.example/rss?x=1&region=2"/>
<outline type="rss" text="Local" xmlUrl="file:///notes.xml"/>
</body></opml>"""
FEEDS = {
    '潮汐 "风"': "https://a.example/rss?a=1&b=2",
    "Notes": "http://b.example/rss",
    "Notes 2": "https://c.example/rss",
    "d.example": "https://d.example/rss?x=1&region=2",
}


def imported(world, body):
    file = world.folder / "feeds.opml"
    file.write_bytes(body)
    result = world.cli("opml", "import", file)
    return result, tomllib.loads(result.stdout).get("sources", [])


@pytest.mark.parametrize(
    "body",
    [
        OPML.encode(),
        OPML.replace("\n", "\r\n").encode("utf-8-sig"),
        OPML.partition("\n")[2].encode(),
        OPML.replace("UTF-8", "GBK").encode("gbk"),
        OPML.replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
    ids=["clean", "notepad", "undeclared", "gbk", "utf-16"],
)
def test_import_names_each_feed_and_what_it_skipped(world, body):
    result, sources = imported(world, body)
    assert {source["name"]: source["url"] for source in sources} == FEEDS
    assert "Skipped Local" in result.stderr


def test_an_export_imports_to_the_same_feeds_and_adds_nothing_twice(world):
    _, world.settings["sources"] = imported(world, OPML.encode())
    feeds, exported = world.settings["sources"], world.cli("opml", "export").stdout.encode()
    assert imported(world, exported)[1] == []
    world.settings["sources"] = []
    assert imported(world, exported)[1] == feeds


def test_the_default_lists_survive_an_import(world):
    del world.settings["sources"]
    names = [s.name for s in Settings(sources=imported(world, OPML.encode())[1]).sources]
    assert names == [*(source.name for source in Settings().sources), *FEEDS]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not OPML"),
        (b"<html>Hello</html>", "not OPML"),
        (b'<!DOCTYPE opml [<!ENTITY a "b">]><opml/>', "XML entities"),
    ],
)
def test_another_file_is_refused(world, body, cause):
    result, sources = imported(world, body)
    assert (result.returncode, sources) == (1, [])
    assert cause in result.stderr
