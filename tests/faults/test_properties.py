"""With those beside the renderer's and the titles' own tests, what must hold for any input."""

import json
import re
from contextlib import suppress
from html import escape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scrapers
from channels.layout import lay_out
from channels.message import Message
from channels.telegram_html import to_parts
from scrapers import Page, ScrapeError
from scrapers.parsing import read_items
from scrapers.registry import KINDS
from service.config.sources import SourceSettings
from tests.world.sites import dailyhot, newsnow, rss
from tests.world.telegram import accept

# Random keys would never get past a parser's first line, so these come from the parsers' code.
_CODE = "".join(file.read_text("utf-8") for file in Path(scrapers.__file__).parent.rglob("*.py"))
KEYS = st.sampled_from(sorted(set(re.findall(r'(?:\[|get\()"(\w+)"', _CODE))))
TEXT = st.text(max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
ROWS = st.lists(st.fixed_dictionaries({"title": TEXT, "url": VALUES, "hot": VALUES}), max_size=2)
ENTRY = st.dictionaries(st.sampled_from(["title", "link", "guid", "pubDate", "description"]), TEXT)
DOCUMENTS = st.one_of(
    (VALUES | st.builds(newsnow, TEXT, ROWS, st.just(0)) | st.builds(dailyhot, TEXT, ROWS)).map(
        lambda value: json.dumps(value).encode()
    ),
    st.builds(rss, ENTRY),
    st.builds('<li><a href="{}">{}</a>'.format, TEXT.map(escape), TEXT).map(str.encode),
)
DAMAGED = st.builds(
    lambda body, at, junk: body[:at] + junk, DOCUMENTS, st.integers(0, 200), st.binary(max_size=8)
)
CHARSETS = st.sampled_from(["utf-8", "gbk", "utf-16", "rot13", "undefined"]) | TEXT
NEEDS = {"page": {"selectors": {"item": "li"}}, "miniflux": {"api_key": "key"}}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(DOCUMENTS | DAMAGED, CHARSETS)
def test_no_parser_raises_anything_but_our_own_error(kind, body, charset):
    source = SourceSettings(kind=kind, url="https://site.example/", **NEEDS.get(kind, {}))
    with suppress(ScrapeError):
        read_items(source.scraper, Page(body, source.url, f"text/html; charset={charset}"))


@given(st.text(st.characters(exclude_categories=())))
def test_even_control_characters_and_surrogates_render_to_what_telegram_accepts(text):
    [part] = to_parts(lay_out(Message(headline=f"A{text}", summary=text)))
    assert re.findall(r"\w", accept(part)[0]) == re.findall(r"\w", f"A{text}{text}")


@settings(max_examples=30)
@given(
    st.text(st.characters(exclude_categories=("Cc", "Cs")), min_size=1),
    st.sampled_from(["", " ", "\n", "。", "<&>", "👩\u200d🚀", " @name "]),
    st.integers(4097, 9000),
)
def test_splitting_loses_nothing(text, joint, length):
    summary = ((text + joint) * length)[:length]
    parts = to_parts(lay_out(Message(headline="A", summary=summary)))
    assert len(parts) > 1
    assert "".join(accept(part)[0].partition("\n")[2] for part in parts) == f"A\n{summary}"
