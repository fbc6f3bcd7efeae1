import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.layout import lay_out
from channels.message import Link, Listing, Message
from channels.telegram_html import to_parts, to_plain
from tests.world.telegram import accept, auto_links

TRAPS = [*"<>&\"'\n 震😀", "&amp;", "&nbsp;", "</b>", "<code>", "a_*[b](c)", "@spam", "x.com"]
ANY_TEXT = st.lists(
    st.sampled_from(TRAPS) | st.text(st.characters(exclude_categories=("Cc", "Cs")), min_size=1),
    min_size=1,
).map("".join)


def render(**fields):
    return to_parts(lay_out(Message(**{"headline": "Tides"} | fields)))


def read(parts):
    """The text and links of all parts, each of which Telegram must accept."""
    texts, links = zip(*map(accept, parts), strict=True)
    if len(parts) > 1:
        numbers, _, texts = zip(*(text.partition("\n") for text in texts), strict=True)
        assert numbers == tuple(f"({n}/{len(parts)})" for n in range(1, len(parts) + 1))
    return "".join(texts), [link for part in links for link in part]


def test_a_post_has_the_designed_shape():
    assert render(
        summary="The tables are free.",
        why="Sailors save.",
        points=("From May.", "Online."),
        sources=(Link("Post", "https://a.example/?a=1&b=2"), Link("Wire", "https://b.example/")),
        listings=(Listing("Weibo", 1), Listing("blog")),
        tag="finance",
    ) == [
        "<b>Tides</b>\nThe tables are free.\n\nWhy it matters: Sailors save.\n"
        "<blockquote expandable>• From May.\n• Online.</blockquote>\n"
        '📎 <a href="https://a.example/?a=1&amp;b=2">Post</a>'
        ' · <a href="https://b.example/">Wire</a>\n🔥 Weibo #1 · blog   #finance'
    ]


@given(ANY_TEXT, ANY_TEXT, st.sampled_from([1, 1, 60]))
def test_any_text_and_link_is_accepted_and_reads_as_typed(text, path, repeats):
    body, url = text * repeats, f"https://a.example/{path[:500]}"
    parts = render(headline=text, summary=body, points=(body,), sources=(Link(text[:40], url),))
    assert read(parts) == (f"{text}\n{body}\n• {body}\n📎 {text[:40]}", [url])
    for part in parts:
        accept(to_plain(part), None)


def test_what_cannot_be_encoded_is_left_out():
    assert read(render(headline="Ti\ud83dd\x00es"))[0] == "Tides"


@pytest.mark.parametrize(
    "text",
    [
        "详见spam.com了解",
        "详见优惠.com",
        "Join t.me/spam_group, now",
        "Ask @spam_bot.",
        "mail a.b@spam.com",
        "http://192.0.2.7:81/a?b=1&c=2",
        "tg://resolve?domain=spam",
        "word " * 199 + "spam.com " * 300,
    ],
    ids=lambda text: text[:20],
)
def test_scraped_text_does_not_become_a_link(text):
    assert auto_links(text, None)
    parts = render(headline=text, summary=text, points=(text,))
    assert read(parts) == (f"{text}\n{text}\n• {text}", [])
    assert not any(auto_links(part) or auto_links(to_plain(part), None) for part in parts)


def test_ordinary_punctuation_is_not_taken_for_an_address():
    text = "U.S. rates fell 1.5%...and .NET 9.0.1 is out @ noon. 1.今日开通"
    assert render(summary=text) == [f"<b>Tides</b>\n{text}"]


@pytest.mark.parametrize("path", ["", "p" * 300], ids=["short links", "long links"])
def test_12000_characters_and_150_links_become_numbered_parts(path):
    summary = "青岚市今日开通了新地铁。" * 1000
    links = tuple(Link(f"晨报{n}", f"https://a.example/{n}{path}") for n in range(150))
    text, found = read(render(summary=summary, sources=links))
    assert text == f"Tides\n{summary}\n📎 " + " · ".join(link.label for link in links)
    assert found == [link.url for link in links]


@pytest.mark.parametrize("unit", ["😀", "👩🏽‍🚀👩‍👧", "&", "涨了1.5个点。"])
def test_a_long_quotation_is_cut_between_whole_units(unit):
    parts = render(points=(unit * 9000,))
    assert read(parts)[0] == "Tides\n• " + unit * 9000
    for part in parts[1:]:
        assert part.count("<blockquote") == 1
        assert re.fullmatch(rf"\S+\n({re.escape(unit)})+", accept(part)[0])


def test_plain_text_spells_out_links_only_if_they_fit():
    url = "https://a.example/?a=1&b=" + "2" * 200
    message = Message(headline="a<b", sources=(Link("Post", url),))
    [short], [long] = (to_parts(lay_out(replace(message, summary="x" * n))) for n in (1, 4000))
    assert to_plain(short) == f"a<b\nx\n📎 Post ({url})"
    assert to_plain(long).endswith("x\n📎 Post")
