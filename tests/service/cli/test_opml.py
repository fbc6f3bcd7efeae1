import tomllib

import pytest

from service.config.settings import Settings
from service.sources.opml_file import Feed, read_opml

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
        (OPML.encode("gbk"), "line 3 is not in the encoding UTF-8"),
        (OPML.partition("\n")[2].encode("gbk"), "line 2 is not in the encoding UTF-8"),
        (OPML.encode("utf-16-le"), "save the file as UTF-8"),
    ],
    ids=["empty", "html", "entities", "gbk", "undeclared gbk", "unmarked utf-16"],
)
def test_another_file_is_refused(world, body, cause):
    result, sources = imported(world, body)
    assert (result.returncode, sources) == (1, [])
    assert cause in result.stderr


def between_good_ones(outline):
    good = '<outline type="rss" text="{0}" xmlUrl="https://{0}.example/"/>'.format
    body = f"<opml><body>\n{good('a')}\n{outline}\n{good('c')}\n</body></opml>"
    first, *entries, last = read_opml(body.encode())
    assert (first, last) == (Feed("a", "https://a.example/"), Feed("c", "https://c.example/"))
    return entries


@pytest.mark.parametrize(
    "outline",
    [
        '<outline type="rss" text="b xmlUrl="https://b.example/rss"/>',
        '<outline text="b xmlUrl="https://b.example/rss" htmlUrl="https://b.example/"/>',
        '<outline type="rss" text="b" url="https://b.example/rss"/>',
        '<outline text="b" xmlUrl="https://b.example/rss/>',
        '<outline text="b" xmlUrl="https://b.example/rss htmlUrl="https://b.example/"/>',
        '<outline text="b" xmlUrl=https://b.example/rss"/>',
        '<outline text="b" xmlUrl＝"https://b.example/rss"/>',
        '<outline text="b" xmlUlr="https://b.example/rss"/>',
        '<outline type="rss" text="b" xmlUrl=""/>',
        '<outline type="rss" text="b"/>',
        '<outlin type="rss" text="b" xmlUrl="https://b.example/rss"/>',
        'outline type="rss" text="b" xmlUrl="https://b.example/rss"/>',
    ],
)
def test_a_broken_outline_is_named_by_its_line(outline):
    [skipped] = between_good_ones(outline)
    assert skipped.title == "the outline on line 3"


@pytest.mark.parametrize(
    "outline",
    ['<outline text="Empty"></outline>', '<!-- <outline xmlUrl="https://b.example/"/> -->'],
)
def test_a_folder_or_a_comment_is_passed_in_silence(outline):
    assert between_good_ones(outline) == []


@pytest.mark.parametrize("written", ["&", "&amp;", "&#38;"])
@pytest.mark.parametrize("query", ["reg_id=2", "copy", "times-a=1", "not.b=1", "para=1;b"])
def test_an_address_stays_as_written(written, query):
    outline = f'<outline text="R&D&nbsp;&#x6e2f;" xmlUrl="https://b.example/?x=1{written}{query}"/>'
    assert between_good_ones(outline) == [Feed("R&D\xa0港", f"https://b.example/?x=1&{query}")]


def test_a_file_that_is_cut_off_says_so(world):
    result, sources = imported(world, OPML.partition("</outline>")[0].encode())
    assert (len(sources), "the file is cut off" in result.stderr) == (2, True)
