import json

import pytest

from scrapers.digest import feed_digest

ITEMS = "<item><title>Tides</title><pubDate>4 Mar 2030</pubDate></item>"
FEEDS = [
    f"<rss><channel><lastBuildDate>@</lastBuildDate><pubDate>@</pubDate>{ITEMS}</channel></rss>",
    f"<!-- made @ --><rss><channel>{ITEMS}<!-- @ -->{ITEMS}</channel></rss><!-- cached @ -->",
    f"<rss><channel>{ITEMS}<lastBuildDate>@</lastBuildDate></channel></rss>",
    "<feed><updated>@</updated><entry><title>Tides</title><updated>2030</updated></entry></feed>",
    f"<rdf:RDF><channel><dc:date>@</dc:date><items/></channel>{ITEMS}</rdf:RDF>",
    json.dumps({"_built": "@", "items": [{"title": "Tides", "date": "2030"}], "_took": "@"}),
]


def digest(text):
    return feed_digest(text.encode())


@pytest.mark.parametrize("feed", FEEDS)
def test_only_a_change_in_the_entries_counts(feed):
    assert digest(feed.replace("@", "1")) == digest(feed.replace("@", "22"))
    assert digest(feed) != digest(feed.replace("Tides", "Winds"))
    assert digest(feed) != digest(feed.replace("2030", "2031"))


@pytest.mark.parametrize("tail", ["", "<item><title>Half", "<item><title>Open</title></rss>"])
def test_a_damaged_end_counts(tail):
    assert digest(f"<rss>{ITEMS}{tail}") != digest(f"<rss>{ITEMS}</rss>")


def test_an_empty_feed_is_unchanged_until_its_first_entry():
    empty = "<rss><channel><pubDate>@</pubDate></channel></rss>"
    assert digest(empty) == digest(empty.replace("@", "1")) != digest(FEEDS[0])
