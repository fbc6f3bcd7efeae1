"""Sources that the user describes: a page's selectors, or a private scraper."""

import json
import re
import time
from pathlib import Path

import pytest

from tests.world.server import Answer
from tests.world.sites import rss

PAGE = """<base href="/notices/"><ul>
<li class="head">Notices</li>
<li><a href="1"><img></a><a href="1?utm_source=x"><h3>港口 <b>复航</b></h3></a>
    <p>今起恢复。</p><i>1.2万</i><time datetime="2030-03-04T12:00:00Z">today</time></li>
<li><a href="javascript:open(2)"><h3>渡轮停运</h3></a></li></ul>"""
SELECTORS = {"item": "li", "title": "h3", "description": "p", "heat": "i", "date": "time"}


def test_a_page_is_read_by_its_selectors(world):
    world.source("port", "page", PAGE.encode("gbk"), selectors=SELECTORS, encoding="gbk")
    first, second = json.loads(world.cli("scrape", "port", "--json").stdout)
    assert (first["title"], first["url"]) == ("港口 复航", f"{world.sites.url}/notices/1")
    assert (first["description"], first["heat"]) == ("今起恢复。", 12_000)
    assert first["published"] == "2030-03-04T12:00:00+00:00"
    assert (second["title"], second["url"], second["ranked"]) == ("渡轮停运", "", False)
    assert [world.run().outputs["posted"] for _ in range(2)] == [2, 0]


@pytest.mark.parametrize("key", ["item", "title"])
def test_a_selector_that_matches_nothing_is_named(world, key):
    world.source("port", "page", PAGE, selectors=SELECTORS | {key: ".gone"})
    assert f"`selectors.{key}` matches nothing" in world.run().error


def test_a_garbled_entry_is_logged_with_its_source(world, caplog):
    body = rss({"title": "潮汐"}, {"title": "@"}, {"title": "油价"})
    world.source("port", "feed", body.replace(b"@", "港口复航".encode("gbk")))
    assert world.run().outputs["posted"] == 2
    assert "source port: 1 texts are left out" in caplog.text


OWN_WAYS = """
import enum, logging, time
from scrapers import *

class Word(str, enum.Enum):
    HOT = "hot"
    TITLE = "港口复航"

class Row(Item):
    pass

kept = []

def query(now):
    time.sleep(0.3)
    kept.append(Word.TITLE)
    return Word.HOT

def parse(page):
    try:
        1 / 0
    except ZeroDivisionError:
        logging.exception("oops")
    yield Row(title=kept[0], rank=1, guid=Word.HOT, category=Word.HOT, description=Word.HOT)

route = Route("a", "http://a.invalid", query=query, post=lambda now: {Word.HOT: [Word.HOT]})
SCRAPER = Scraper(parse=parse, routes=[route])
"""


def test_a_private_scraper_may_take_time_keep_a_value_and_use_its_own_types(
    world, monkeypatch, caplog
):
    monkeypatch.setattr("scrapers.private._CALL_SECONDS", 0.1)
    monkeypatch.setattr("scrapers.isolation._IDLE_SECONDS", 0.1)
    module = world.folder / "own.py"
    module.write_text(OWN_WAYS, encoding="utf-8")
    world.source("own", "own", lambda call: time.sleep(0.5) or "a list", module=str(module))
    assert not world.run().error
    assert world.telegram.headlines() == ["港口复航"]
    assert json.loads(world.sites.calls[0].body) == {"hot": ["hot"]}
    assert "ZeroDivisionError: division by zero" in caplog.text


def test_the_guides_scraper_works_from_beside_the_configuration(world):
    guide = Path(__file__).parents[3] / "docs/guide/private-scrapers.md"
    code = re.search(r"```python\n(.*?)```", guide.read_text(encoding="utf-8"), re.DOTALL)[1]
    (world.folder / "harbour.py").write_text(code, encoding="utf-8")
    answer = {"topics": [{"name": "港口复航", "path": "/1", "views": 9}]}
    world.source("harbour", "harbour", answer, module="harbour.py")
    assert world.cli("run").returncode == 0
    assert "港湾 #1" in world.telegram.posts[0].text

    world.sites.serve("/harbour", {"topics": [{"name": 5, "path": "/1", "views": 9}]})
    assert "source harbour: the layout has changed" in world.cli("run").stderr


@pytest.mark.parametrize(
    ("meta", "content_type", "settings"),
    [
        ('<meta charset="gb2312">', "text/html", {}),
        ("", "text/html; charset=GB2312", {}),
        ('<meta charset="utf-8">', "text/html; charset=utf-8", {"encoding": "gb2312"}),
    ],
)
def test_a_page_in_gb2312_may_use_gbk(world, meta, content_type, settings):
    page = Answer(
        f"{meta}<li>朱镕基讲话</li>".encode("gbk"), headers={"Content-Type": content_type}
    )
    world.source("port", "page", page, selectors={"item": "li"}, **settings)
    world.run()
    assert world.telegram.headlines() == ["朱镕基讲话"]


@pytest.mark.parametrize(
    ("kind", "settings"), [("page", {"selectors": {"item": "li"}}), ("feed", {}), ("github", {})]
)
def test_a_huge_page_is_refused_before_it_is_parsed(world, kind, settings):
    world.source("huge", kind, "<li><a href='/x'>n</a></li>" * 330_000, **settings)
    assert "more than 50,000 elements" in world.run().error
