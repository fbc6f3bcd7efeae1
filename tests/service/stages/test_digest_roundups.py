"""A roundup's stories in a digest."""

import re

import pytest

from service.common.reasons import code_of
from service.store.digests import EDITIONS, days_of, edition_id
from tests.world.programs import TRIGGER_TOKEN
from tests.world.roundups import BANK, NEWS, PORT, RICE, under_headings

LINK = "https://a.example/morning"
ROUNDUP = {
    "title": "科技早报：青岚港新码头启用等",
    "link": LINK,
    "description": under_headings(NEWS),
}
SAME_NEWS = {"title": "望舒银行下调存款利率", "link": "https://b.example/rates"}


@pytest.fixture
def digest(world):
    """Due an hour after the first pass."""
    digest = {"name": "daily", "at": "21:00", "prefer": "popular", "categories": "all"}
    world.settings |= {"search": [], "models": [], "digests": [digest]}
    world.feed(ROUNDUP)
    return digest


def edition_after(world, hours=1.1):
    world.run()
    world.run(hours)
    store = world.runner().services.store
    return EDITIONS.get(store, edition_id("daily", days_of(store, "daily")[0]))


def fates(edition):
    return {c.title: c.left_out and code_of(c.left_out) for c in edition.candidates}


@pytest.mark.usefixtures("digest", "on_each_store")
def test_each_story_is_an_item_and_the_entry_is_one_post(world):
    items = edition_after(world).items
    assert {item.titles[0]: [s.text for s in item.evidence] for item in items} == {
        heading: [text] for heading, text in NEWS.items()
    }
    assert {item.link.url for item in items} == {LINK}
    post, report = world.telegram.posts
    assert ROUNDUP["title"] in post.text
    assert ROUNDUP["title"] not in report.text


@pytest.mark.usefixtures("digest")
def test_a_story_joins_another_sources_item_on_the_same_news(world):
    world.feed(SAME_NEWS, name="paper")
    items = {item.titles[0]: item for item in edition_after(world).items}
    assert items.keys() == {RICE, PORT, SAME_NEWS["title"]}
    assert items[SAME_NEWS["title"]].sources == ("paper", "blog")
    assert [snippet.text for snippet in items[SAME_NEWS["title"]].evidence] == [NEWS[BANK]]


@pytest.mark.usefixtures("digest")
def test_an_article_that_two_feeds_list_is_split_once(world):
    world.feed(ROUNDUP, name="mirror")
    world.feed({"title": ROUNDUP["title"], "link": LINK}, name="links")
    assert fates(edition_after(world)) == dict.fromkeys(NEWS)


def test_the_next_digest_takes_only_the_stories_that_are_untold(world, digest):
    digest |= {"max_items": 2, "window_hours": 48}
    first = fates(edition_after(world))
    assert fates(edition_after(world, 24)) == {
        title: None if left_out else "told_before" for title, left_out in first.items()
    }


@pytest.mark.usefixtures("digest")
def test_news_that_was_told_the_day_before_is_not_told_again(world):
    world.feed()
    world.feed(SAME_NEWS, name="paper")
    edition_after(world)
    world.feed(ROUNDUP)
    told = {SAME_NEWS["title"]: "told_before"}
    assert fates(edition_after(world, 24)) == {RICE: None, PORT: None} | told


def test_the_console_links_a_story_to_its_article(world, digest):
    digest["max_items"] = 1
    edition = edition_after(world)
    client = world.app().test_client()
    client.post("/login", data={"token": TRIGGER_TOKEN})
    links = re.findall(r'href="(/events/.+?)"', client.get(f"/digests/daily/{edition.date}").text)
    assert len(links) == 2
    assert all(ROUNDUP["title"] in client.get(link).text for link in links)
