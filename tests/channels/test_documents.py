"""HTML and Markdown, each read back by a parser."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from channels.html import to_html, to_page
from channels.markdown import to_markdown
from channels.message import Entry, Link, Message, Section
from tests.world.messages import DIGEST, FOLLOW_UP, PAPER, POST, WIRE

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [
    *"\\`*_[]()<>~|$&#!-+=.:@ \n1a中",
    *["<script>", "</title>", "<!--", "&amp;", "&#35;", "![a](b)", "---", "```", "1. ", "2) "],
]


def from_html(message):
    return BeautifulSoup(to_page(message), "lxml").article


def from_markdown(message):
    return BeautifulSoup(MARKDOWN.render(to_markdown(message)), "lxml").body


in_both = pytest.mark.parametrize("read", [from_html, from_markdown])


def blocks(document):
    return [
        ("quote" if tag.parent.name == "blockquote" else tag.name, tag.text)
        for tag in document.select("h1, h2, h3, p, li")
    ]


def links(document):
    return [(a.text, a["href"]) for a in document.select("a")]


@in_both
def test_a_post(read):
    assert blocks(read(POST)) == [
        ("h1", "青岚市地铁5号线开通"),
        ("p", "5号线今晨开通，全长31公里。"),
        ("p", "为何重要：通勤时间缩短一半。"),
        ("li", "共设22站。"),
        ("li", "首周免费。"),
        ("p", "📎 晨报 · Wire"),
        ("p", "🔥 微博 #1 · 百度 #3 #社会"),
    ]
    assert links(read(POST)) == [("晨报", PAPER.url), ("Wire", WIRE.url)]


@in_both
def test_a_follow_up_names_what_it_follows(read):
    assert blocks(read(FOLLOW_UP))[1:3] == [
        ("p", "Follows: Line 5 opens"),
        ("quote", "“A signal failed.” — Wire"),
    ]


@in_both
def test_a_post_without_evidence_says_so(read):
    message = Message(headline="Tides", no_background=True)
    assert blocks(read(message)) == [("h1", "Tides"), ("p", "No background found.")]


@in_both
def test_a_digest(read):
    assert blocks(read(DIGEST)) == [
        ("h1", "每日简报 · 3月4日"),
        ("li", "地铁5号线开通"),
        ("li", "央行下调利率"),
        ("h2", "社会"),
        ("h3", "青岚市地铁5号线开通"),
        ("p", "5号线今晨开通，全长31公里。"),
        ("p", "晨报 · Wire"),
        ("h3", "海堤加固完工"),
        ("p", "晨报"),
        ("h2", "财经"),
        ("h3", "央行下调利率"),
        ("quote", "“下调0.1个点。”"),
        ("p", "Wire"),
        ("p", "部分内容未能生成摘要。"),
    ]
    assert links(read(DIGEST))[0] == ("青岚市地铁5号线开通", "https://t.me/news/7")


@in_both
def test_a_lone_section_skips_no_heading_level(read):
    digest = Message(kind="digest", headline="Day", sections=(Section("", (Entry(headline="A"),)),))
    assert blocks(read(digest)) == [("h1", "Day"), ("h2", "A")]


@in_both
@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=6).map("".join).filter(str.strip))
def test_scraped_text_stays_text(read, text):
    entry = Entry(headline=text, text=text, sources=(Link(text, WIRE.url), Link(text, "")))
    digest = Message(
        kind="digest", headline=text, points=(text,), sections=(Section(text, (entry,)),)
    )
    shown, document = " ".join(text.split()), read(digest)
    tags = [tag.name for tag in document.find_all() if tag.name != "small"]
    assert tags == ["h1", "ul", "li", "h2", "h3", "p", "p", "a"]
    assert [text for _, text in blocks(document)] == [shown] * 5 + [f"{shown} · {shown}"]


@in_both
@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,a", "//a.example", "http:"])
def test_only_the_web_is_linked(read, url):
    entry = Entry(headline="A", post_url=url, sources=(Link("B", url),))
    document = read(Message(kind="digest", headline="Day", sections=(Section("", (entry,)),)))
    assert (links(document), blocks(document)[1:]) == ([], [("h2", "A"), ("p", "B")])


@in_both
def test_an_address_cannot_end_its_link(read):
    link = Link("A", 'https://a.example/x) "y"><b>\\?q=&copy;')
    assert links(read(Message(headline="Tides", sources=(link,)))) == [
        ("A", "https://a.example/x)%20%22y%22%3E%3Cb%3E%5C?q=&copy;")
    ]


def test_the_fragment_has_no_headline():
    assert to_html(Message(headline="Tides", summary="High\x00 at\ud800 six.")) == (
        "<p>High at six.</p>"
    )


def test_the_page_loads_nothing():
    page = BeautifulSoup(to_page(replace(DIGEST, headline="</title><img src=a>")), "lxml")
    assert page.title.text == "</title><img src=a>"
    assert page.select("[src], link, script") == []
    assert "url(" not in page.style.string
