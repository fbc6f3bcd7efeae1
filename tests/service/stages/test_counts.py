"""An unranked item's votes and comments, from its feed to its mention."""

import pytest

from scrapers import Page, feed
from scrapers.parsing import read_items
from service.store.events import EVENT_INDEX, EVENTS

TITLE = "A tide clock made from a bicycle wheel"
NAMESPACES = (
    'xmlns:slash="http://purl.org/rss/1.0/modules/slash/" '
    'xmlns:thr="http://purl.org/syndication/thread/1.0" '
    'xmlns:media="http://search.yahoo.com/mrss/"'
)
FIELDS = "<p>Comments URL: https://forum.example/7</p><p>Points: {}</p><p># Comments: {}</p>"


@pytest.mark.parametrize(
    ("markup", "points", "heat"),
    [
        (f"<summary type='html'><![CDATA[{FIELDS.format('1,204', 0)}]]></summary>", 1204, 0),
        ("<slash:comments>41</slash:comments>", None, 41),
        ("<slash:comments>0</slash:comments>", None, 0),
        ("<slash:comments>many</slash:comments>", None, None),
        ("<thr:total>7</thr:total>", None, 7),
        ("<link rel='replies' href='https://a.example/1#c' thr:count='9'/>", None, 9),
        (
            "<media:group><media:community><media:starRating count='52' average='5'/>"
            "<media:statistics views='9000'/></media:community></media:group>",
            52,
            9000,
        ),
        ("<summary>Points: 98</summary>", None, None),  # a match report
    ],
)
def test_a_feed_gives_its_counts(markup, points, heat):
    body = (
        f"<feed xmlns='http://www.w3.org/2005/Atom' {NAMESPACES}>"
        f"<entry><title>{TITLE}</title>{markup}</entry></feed>"
    )
    [item] = read_items(feed.SCRAPER, Page(body.encode()))
    assert (item.points, item.heat) == (points, heat)


def stored(world):
    store = world.runner().services.store
    [(event, changed_at)] = store.members(EVENT_INDEX)
    [mention] = EVENTS.get(store, event).mentions
    return mention.points, mention.heat, changed_at


def test_counts_follow_their_growth_and_are_no_news(world):
    world.settings |= {"search": [], "models": []}
    seen = []
    for counts in [(20, 4), (24, 5), (25, 6), (26, 30), (3, 1)]:
        entry = {"title": TITLE, "link": "https://a.example/clock"}
        world.feed(entry | {"description": FIELDS.format(*counts)})
        world.run(0.5)
        seen.append(stored(world))
    assert [counts[:2] for counts in seen] == [(20, 4), (20, 4), (25, 6), (26, 30), (26, 30)]
    assert len({changed_at for *_, changed_at in seen}) == 1
    [post] = world.telegram.posts
    assert "20" not in post.text
    assert world.outcomes(TITLE) == ["posted"]


def test_a_pages_heat_is_kept_current(world):
    world.settings |= {"search": [], "models": []}
    selectors = {"item": "li", "heat": "b"}
    for figure, heat in [("800", 800), ("1.2万", 12_000)]:
        page = f"<ul><li><a href='/1'>{TITLE}</a><b>{figure}</b></li></ul>"
        world.source("forum", "page", page, selectors=selectors)
        world.run(0.5)
        assert stored(world)[1] == heat
