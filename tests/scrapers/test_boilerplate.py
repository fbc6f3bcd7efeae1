import pytest

from scrapers import Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS
from tests.world.sites import rss

NEWS = ("The pier reopens on Monday.", "Ferries run hourly.", "The market moves indoors.")


def descriptions(*texts, name="Feed"):
    """`{link}` in a text is its entry's."""
    links = [f"https://blog.example/{n}" for n in range(len(texts))]
    entries = (
        {"title": f"港口简讯{n}", "link": link, "description": text.format(link=link)}
        for n, (link, text) in enumerate(zip(links, texts, strict=True))
    )
    body = rss(*entries).replace(b"<title>Feed", f"<title>{name}".encode())
    return [item.description for item in read_items(SCRAPERS["feed"], Page(body))]


@pytest.mark.parametrize(
    "frame",
    [
        '{}<a href="{{link}}?utm_source=rss">Go on</a>',
        '<p>{}</p><p>The post <a href="{{link}}">Pier</a> appeared first on Quay.</p>',
        "<p>{}</p><p>Thread: https://forum.example/1</p><p>Votes: 3</p>",
    ],
)
def test_a_single_entry_loses_its_frame(frame):
    assert descriptions(frame.format(NEWS[0])) == [NEWS[0]]


def test_what_the_entries_repeat_is_dropped_whatever_it_links():
    frame = '<p>Join our club today!</p><p>{}</p>sent in by <a href="/u/{n}">user {n}</a>'
    assert descriptions(*(frame.format(text, n=n) for n, text in enumerate(NEWS))) == list(NEWS)


def test_fields_alone_are_no_text_unless_they_are_figures():
    assert descriptions("<p>Story: {link}</p><p># Replies: 5</p>") == [""]
    assert descriptions("<p>Boats: 12</p><p>Crew: 40</p>") == ["Boats: 12 Crew: 40"]


def test_a_link_to_the_entry_inside_its_text_stays():
    assert descriptions('<a href="{link}">A report</a> says so.') == ["A report says so."]


def test_a_teaser_about_the_feed_itself_is_dropped():
    news = "海风报讯，港口今晨恢复通航。"
    assert descriptions("海风报会员日到了，好礼等你来拿。", news, name="海风报") == ["", news]


def test_texts_that_stop_at_one_length_are_marked_as_cut():
    long = [f"{text} " * 4 for text in NEWS]
    found = descriptions(*(text[:61] for text in long), "A short one")
    assert [text.endswith("…") for text in found] == [True, True, True, False]


def test_the_real_feeds_lose_their_boilerplate(real_data):
    def kept(name):
        body = (real_data / "captures/feeds" / name).read_bytes()
        return [item.description for item in read_items(SCRAPERS["feed"], Page(body))]

    assert kept("rss2-hnrss.xml") == [""] * 3
    assert [text[-1:] for text in kept("rss2-sspai.xml")] == ["。", "", ""]
    assert not any(text.endswith(("...", "]")) for text in kept("rss2-guardian.xml"))
    assert all(kept("rss2-guardian.xml") + kept("rdf-heise-no-dates.xml"))
