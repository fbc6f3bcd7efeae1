import json
from itertools import product

import pytest

from scrapers.errors import ScrapeError
from scrapers.page import Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS
from tests.world.sites import rss

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>7</id>
<title type="html">Tides &amp;amp; &lt;i>winds&lt;/i></title><link href="https://a.example/7"/>
<updated>2030-03-04T12:00:00Z</updated><summary>High water.</summary></entry></feed>"""
JSON_ENTRY = {
    "id": 7,
    "title": "Tides & winds",
    "url": "https://a.example/7",
    "date_published": "2030-03-04T20:00:00+08:00",
    "content_html": "<p>High</p><p>water.</p>",
}
RSS_ENTRY = {
    "guid": "7",
    "title": "Tides & winds",
    "link": "https://a.example/7",
    "pubDate": "Mon, 04 Mar 2030 12:00:00 GMT",
    "description": "High <b>water</b>.<script>track()</script>",
}


def read(body, **page):
    return read_items(SCRAPERS["feed"], Page(body, **page))


@pytest.mark.parametrize(
    "body",
    [
        rss(RSS_ENTRY),
        b"\xef\xbb\xbf\r\n" + rss(RSS_ENTRY),
        ATOM.encode(),
        json.dumps({"version": "https://jsonfeed.org/version/1", "items": [JSON_ENTRY]}).encode(),
    ],
    ids=["rss", "rss-from-notepad", "atom", "json"],
)
def test_every_format_gives_the_same_entry(body):
    [entry] = read(body)
    assert (entry.title, entry.description) == ("Tides & winds", "High water.")
    assert (entry.url, entry.guid, entry.rank) == ("https://a.example/7", "7", None)
    assert entry.published.timestamp() == 1_898_856_000


def test_an_untitled_entry_is_headed_by_its_text():
    assert read(rss({"description": "<p>Just a thought.</p>"}))[0].title == "Just a thought."


def between_two(markup):
    """An entry, written as given, between two good ones."""
    return rss({"title": "First"}, {"odd": ""}, {"title": "Last"}).replace(
        b"<odd></odd>", markup.encode()
    )


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Hi &#55357;&#56832;", "Hi 😀"),
        ("Hi &#xD83D;&#xde00;&#33;", "Hi 😀!"),
        ("Hi &amp;#55357;&amp;#56832;", "Hi 😀"),
        ("<![CDATA[Hi &#55357;&#56832;]]>", "Hi 😀"),
        ("Hi&#55357;", "Hi"),
        ("Hi&#0;&#1114112;", "Hi"),
        pytest.param(f"Hi&amp;#{'9' * 5000};", "Hi", id="huge"),
        ("?a=1&amp;param=2&amp;copy=3&amp;notes;", "?a=1&param=2&copy=3&notes;"),
        ("AT&T ?a=1&param=2&copy=3", "AT&T ?a=1&param=2&copy=3"),
        ("<![CDATA[AT&T &para]]>", "AT&T &para"),
        ("Q&amp;amp;A &amp;#8212; &amp;eacute;", "Q&A — é"),
    ],
)
@pytest.mark.parametrize("element", ["title", "description"])
def test_references_are_read_as_their_author_meant(element, written, title):
    body = between_two(f"<{element}>{written}</{element}>")
    assert [item.title for item in read(body)] == ["First", title, "Last"]


def test_an_entry_that_breaks_the_parser_is_left_out_and_logged(caplog):
    body = between_two("<title>Lost</title><gml:pos>1 2</gml:pos>")
    assert [item.title for item in read(body)] == ["First", "Last"]
    assert "Lost" in caplog.text


@pytest.mark.parametrize(
    ("odd", "title"),
    [
        ({"title": 2030, "summary": {"en": "a"}, "url": ["a"]}, "2030"),
        ({"title": ["a"], "summary": True, "content_text": "Text"}, "Text"),
        ({"title": "Hi\ud83d", "content_html": [1]}, "Hi"),
        (None, ""),
        ("text", ""),
    ],
)
def test_a_json_field_of_the_wrong_type_counts_as_missing(odd, title):
    feed = {"version": "https://jsonfeed.org/version/1", "items": [odd, JSON_ENTRY]}
    assert [item.title for item in read(json.dumps(feed).encode())] == [title, "Tides & winds"]


def test_the_charset_of_the_response_is_used():
    body = "<rss version='2.0'><channel><item><title>潮汐</title></item></channel></rss>"
    assert read(body.encode("gbk"), content_type="text/xml; charset=gbk")[0].title == "潮汐"


def test_an_extensions_closing_tag_does_not_hide_a_cut():
    cut = "<feedburner:info></feedburner:info><entry><title>Half a ti"
    assert [item.title for item in read(ATOM.replace("</feed>", cut).encode())] == ["Tides & winds"]


def test_a_feed_may_be_empty():
    assert read(rss()) == []


@pytest.mark.parametrize("body", [b"", b"<html><p>Welcome</p></html>", b'{"error": 1}'])
def test_anything_else_is_not_a_feed(body):
    with pytest.raises(ScrapeError, match="not a feed"):
        read(body)


def test_damaged_json_is_named_with_its_place():
    with pytest.raises(ScrapeError, match="damaged at line 2"):
        read(b'{"version": "jsonfeed.org",\n"items": [],}')


def test_links_resolve_against_the_feed_without_its_key():
    body = rss(*({"title": "a", "link": link} for link in ("/1", "2", "#3", "javascript:x()")))
    links = [item.url for item in read(body, url="https://a.example/blog/rss?key=secret")]
    assert links == [f"https://a.example/{path}" for path in ("1", "blog/2", "blog/rss#3")] + [""]


WITH_ENTITY = """<?xml version="1.0" encoding="{}"?>{}
<!DOCTYPE rss [
<!ENTITY word "expanded">
]><rss version="2.0"><channel><item><title>&word;</title></item></channel></rss>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_declared_entities_are_ignored(encoding):
    document = WITH_ENTITY.format(encoding, "").replace("&word;", "A&nbsp;&word;")
    assert [item.title for item in read(document.encode(encoding))] == ["A &word;"]


def test_a_disguised_declaration_is_not_expanded_either():
    [entry] = read(WITH_ENTITY.format("utf-8", "<!-- <rss> -->").encode())
    assert "expanded" not in entry.title


def test_an_article_may_quote_an_entity():
    body = rss({"description": "@"}).replace(b"@", b'<![CDATA[Write <!ENTITY a "b">.]]>')
    assert read(body)[0].description == 'Write <!ENTITY a "b">.'


def long_feed(kind, days):
    dates = [f"2030-03-{day:02}T12:00:00Z" if day else "" for day in days]
    if kind == "json":
        rows = [{"title": f"{n}", "date_published": date} for n, date in enumerate(dates)]
        return json.dumps({"version": "jsonfeed.org", "items": rows}).encode()
    body = rss(*({"title": f"{n}", "description": "@", kind: d} for n, d in enumerate(dates)))
    return body.replace(b"@", b"<![CDATA[An <item> is no entry here.]]>")


@pytest.mark.parametrize("kind", ["pubDate", "updated", "json"])
@pytest.mark.parametrize(
    ("days", "kept"),
    [
        ((4, 3, 2, 1), "01"),
        ((1, 2, 3, 4), "23"),
        ((1, 9, 2, 8, 1), "13"),
        ((1, 2, 2, 2), "23"),
        ((1, 0, 2, 0), "23"),
        ((0, 0, 0), "01"),
    ],
)
def test_of_a_long_feed_the_newest_are_read(kind, days, kept):
    assert [item.title for item in read(long_feed(kind, days), max_entries=2)] == list(kept)


@pytest.mark.parametrize(
    "body",
    [
        between_two('<guid isPermaLink="false">ep3</guid><enclosure url="@" type="audio/mpeg"/>'),
        between_two('<guid>ep3</guid><enclosure url="@"/>'),
        between_two('<link/><media:content xmlns:media="http://search.yahoo.com/mrss/" url="@"/>'),
        ATOM.replace('href="https://a.example/7"', 'rel="enclosure" href="@"').encode(),
        b'{"version": "jsonfeed.org", "items": [{"id": 3, "attachments": [{"url": "@"}]}]}',
    ],
)
def test_an_entry_without_a_link_links_to_its_enclosure(body):
    items = read(body.replace(b"@", b"https://a.example/3.mp3"))
    assert [item.url for item in items if item.url] == ["https://a.example/3.mp3"]


def test_an_enclosure_does_not_replace_a_link():
    body = between_two('<enclosure url="https://a.example/3.mp3"/><link>https://a.example/3</link>')
    assert read(body)[1].url == "https://a.example/3"


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("<b>青岚港</b>新码头启用<br>", "青岚港新码头启用"),
        ('<FONT color=red><em class="a">青岚港</em></FONT>启用<img src="/new.gif">', "青岚港启用"),
        ("<h1>A</h1><p>B</p>", "A B"),
        ("<font color=red>港口复航", "港口复航"),
        ("港口<font color=red>复航", "港口复航"),
        ('<span class="hot">Tides', "Tides"),
        ("<b> 港口 </b>复航", "港口 复航"),
        ("Tides<br/>and winds", "Tides and winds"),
        ("The <code>&lt;div&gt;</code> element", "The <div> element"),
        *(
            (title, title)
            for title in (
                "</yaml>",
                "a<b",
                "a<b and c>d",
                "a<b, so write <b>x</b>",
                "Vec<T> or <b> or <img>",
                "An empty <span></span>",
                "Why <b> and </b> differ",
                "Put <b> before </b>",
                "<b>和</b>的区别",
                '<a href="#"> is no button',
                "Why <br> is enough",
                "慎用<br>标签",
            )
        ),
    ],
)
def test_a_title_loses_its_markup_unless_it_is_about_it(written, title):
    for body in (rss({"title": written}), between_two(f"<title><![CDATA[{written}]]></title>")):
        assert title in [item.title for item in read(body)]


@pytest.mark.parametrize(
    ("title", "charset"),
    [
        ("青岚港新码头启用", "gbk"),
        *((title, "gbk") for title in ("港口", "复航", "港口复航", "苹果发布会", "A股大涨")),
        ("Harbour OS 12 and Ferry Pro 正式发布", "gbk"),
        ("青嵐港新碼頭啟用", "big5"),
        ("新しい港が開く", "shift_jis"),
        ("Новый причал открыт", "cp1251"),
    ],
)
def test_text_in_another_charset_is_refused_by_name(title, charset):
    body = rss({"title": title}, {"title": "Plain"}).decode().encode(charset)
    with pytest.raises(ScrapeError, match=r"read as utf-8.*`encoding`"):
        read(body)
    assert read(body, encoding=charset)[0].title == title


def test_the_encoding_setting_mends_a_json_feed_too():
    body = '{"version": "jsonfeed.org", "items": [{"title": "青岚港新码头启用"}]}'.encode("gbk")
    with pytest.raises(ScrapeError, match="`encoding`"):
        read(body)
    assert read(body, encoding="gbk")[0].title == "青岚港新码头启用"


def test_one_garbled_entry_costs_only_itself():
    body = rss({"title": "潮汐"}, {"title": "@"}, {"title": "油价"})
    items = read(body.replace(b"@", "青岚港新码头启用".encode("gbk")))
    assert [item.title for item in items] == ["潮汐", "油价"]


@pytest.mark.parametrize(
    "title",
    ["港口", "港口复航", "A股", "iPhone 17 Pro Max 正式发布", "Launch 🎉", "Мир", "It’s on"],
)
def test_no_single_bad_byte_costs_a_title(title):
    sound = title.encode()
    for at, byte in product(range(len(sound)), b"\xff\x80\xc3\xe4\xf0?"):
        damaged = sound[:at] + bytes([byte]) + sound[at + 1 :]
        [item] = read(rss({"title": "@"}).replace(b"@", damaged))
        assert item.title == " ".join(damaged.decode(errors="replace").split())


@pytest.mark.parametrize(
    "text",
    ["It@s the valley@s best year", "The harbour master said @wait@@and then left the pier."],
)
def test_lost_punctuation_is_no_wrong_charset(text):
    text = text.replace("@", "\ufffd" * 3)
    assert read(rss({"title": "Rice", "description": text}))[0].description == text


def test_one_garbled_text_does_not_fail_an_english_feed():
    body = rss({"title": "Tides", "description": "\ufffd" * 9}, {"title": "Winds"})
    assert [(i.title, i.description) for i in read(body)] == [("Tides", ""), ("Winds", "")]


def test_a_few_lost_letters_are_no_wrong_charset():
    body = rss({"title": "Größe der Fähre"}).decode().encode("latin-1")
    assert read(body)[0].title == "Gr\ufffd\ufffde der F\ufffdhre"


@pytest.mark.parametrize(
    "body",
    [
        rss({"title": "潮汐@"}, {"title": "油价"}),
        rss({"title": "潮汐@"}, {"title": "油价"}).partition(b"?>")[2],
        '{"version": "jsonfeed.org", "items": [{"title": "潮汐@"}, {"title": "油价"}]}'.encode(),
    ],
    ids=["declared", "undeclared", "json"],
)
@pytest.mark.parametrize("content_type", ["", "text/xml", "application/xml; charset=utf-8"])
def test_a_bad_byte_costs_one_character(body, content_type):
    items = read(body.replace(b"@", b"\xe4\xb8"), content_type=content_type)
    assert [item.title for item in items] == ["潮汐\ufffd", "油价"]


def test_a_feed_declared_gb2312_may_use_all_of_gb18030():
    body = rss({"title": "朱镕基𠀀"}).decode().replace("UTF-8", "gb2312").encode("gb18030")
    assert read(body)[0].title == "朱镕基𠀀"
