"""State follows the chat and the address, not the name."""

import pytest

from service.operator import renames
from service.store.digests import edition_id
from service.store.outbox import State, work_for
from service.store.protocol import Delete, StoreError
from tests.world.server import Answer
from tests.world.telegram import CHANNEL

pytestmark = pytest.mark.usefixtures("on_each_store", "plain")
TITLES = ["青岚港新码头启用", "松川大米迎来丰收", "澄川县图书馆延长开放", "星槎三号卫星入轨"]


@pytest.fixture
def plain(world):
    world.settings |= {"search": [], "models": []}
    world.channel |= {"max_per_pass": 1, "max_first_pass": 4}


@pytest.fixture(params=["roster", "no roster"])
def rename(request, world):
    """A store of format 1 has no roster."""

    def rename(settings, name):
        settings["name"] = name
        if request.param == "no roster":
            world.runner().services.store.commit([Delete("roster:names")])

    return rename


def footers(world):
    """Without the emoji and the hashtag."""
    return [post.text.splitlines()[-1][2:].partition("   ")[0] for post in world.telegram.posts]


def posted(world, passes):
    return [world.run().outputs["posted"] for _ in range(passes)]


def test_a_renamed_channel_keeps_its_posts_its_queue_and_its_budget(world, rename):
    world.channel["max_per_day"] = 3
    world.hot_list(*TITLES)
    world.run(hours_later=3)
    rename(world.channel, "news")
    assert posted(world, 3) == [1, 1, 0]
    assert world.telegram.headlines() == TITLES[:3]

    world.hot_list(TITLES[0], name="other")
    world.run()
    assert "微博 #1 · other #1" in world.telegram.posts[0].text


def test_a_renamed_list_counts_once(world, rename):
    world.hot_list(*TITLES[:2])
    world.run()
    rename(world.settings["sources"][0], "wb")
    report = world.run()
    assert (report.outputs["new"], report.outputs["posted"]) == (0, 1)
    assert footers(world) == ["微博 #1", "wb #2"]


def test_a_renamed_feed_posts_only_what_it_has_gained(world, rename):
    world.channel |= {"max_per_pass": 5, "max_first_pass": 1}
    entries = [{"title": title, "guid": str(n)} for n, title in enumerate(TITLES)]
    world.feed(*entries[:1])
    world.run()
    world.feed(*entries)
    rename(world.settings["sources"][0], "diary")
    assert posted(world, 2) == [3, 0]
    assert sorted(world.telegram.headlines()) == sorted(TITLES)


def test_a_name_that_is_given_to_another_feed_brings_no_memory(world):
    entry = {"title": "0.2.0", "guid": "1"}
    world.feed(entry)
    world.run()
    world.settings["sources"][0]["name"] = "diary"
    world.feed(entry, name="other")
    world.settings["sources"][1]["name"] = "blog"
    assert posted(world, 2) == [1, 0]
    assert footers(world) == ["blog", "blog"]


def test_a_channel_that_returns_under_another_name_repeats_nothing(world):
    world.hot_list(*TITLES[:2])
    world.run()
    world.settings["channels"] = [{"name": "screen"}]
    world.run()
    world.settings["channels"].append(world.channel | {"name": "news"})
    assert posted(world, 2)[-1] == 0
    assert world.telegram.headlines() == TITLES[:2]


def test_a_swap_of_names_that_is_cut_short_is_finished_once(world, monkeypatch):
    screen = {"name": "screen", "categories": "all", "prefer": "popular", "max_first_pass": 4}
    world.settings["channels"].append(screen)
    world.hot_list(*TITLES)
    assert posted(world, 1) == [1 + 4]
    world.channel["name"], screen["name"] = "screen", "main"

    moving, pages = renames._work, []

    def fail_midway(*arguments):
        pages.append(arguments)
        if len(pages) == 3:
            raise StoreError("gone")
        return moving(*arguments)

    monkeypatch.setattr(renames, "_EVENTS_PER_COMMIT", 1)
    monkeypatch.setattr(renames, "_work", fail_midway)
    assert posted(world, 5) == [0, 1, 1, 1, 0]
    assert world.telegram.headlines(CHANNEL) == TITLES


def test_a_trouble_does_not_outlive_its_sources_name(world):
    world.settings["alerts"] = {"heartbeat_url": world.sites.serve("/beat", "OK")}
    world.hot_list(TITLES[0])
    world.source("blog", "feed", Answer(status=404))
    for number in range(4):
        world.hot_list(TITLES[number])
        world.run(hours_later=5)
    assert world.sites.calls[-1].path == "/beat/fail"
    world.feed()
    world.settings["sources"][1]["name"] = "diary"
    world.run()
    assert world.sites.calls[-1].path == "/beat"


def test_a_channel_that_takes_anothers_chat_posts_only_its_own_sources(world):
    world.hot_list(*TITLES[:2])
    world.feed()
    world.run()
    world.channel |= {"name": "diary", "sources": ["blog"]}
    assert posted(world, 1) == [0]
    assert world.outcomes(TITLES[1]) == ["held", "filtered"]


def test_channels_in_one_chat_are_told_apart_by_their_settings(world):
    world.channel["include"] = ["青岚", "松川"]
    other = world.channel | {"name": "other", "include": ["澄川", "星槎"]}
    world.settings["channels"].append(other)
    world.hot_list(*TITLES)
    world.run()
    world.settings["channels"] = [other | {"name": "b"}, world.channel | {"name": "a"}]
    assert posted(world, 2) == [2, 0]
    assert sorted(world.telegram.headlines()) == sorted(TITLES)


def test_a_post_that_a_failed_search_left_bare_is_mended_under_the_new_name(world):
    engine = {"kind": "searxng", "url": world.search.url, "seconds_between_queries": 0}
    world.settings["search"], world.search.fault = [engine], Answer(status=404)
    world.hot_list("澄川山体滑坡致33人遇难")
    world.run()
    [post] = world.telegram.posts_in(CHANNEL)
    assert "未找到背景资料" in post.text
    world.channel["name"], world.search.fault = "news", None
    world.run(hours_later=0.1)
    assert (post.edits, "涉及12个街区" in post.text) == (1, True)


def test_a_digest_that_was_refused_keeps_its_record_under_the_new_name(world):
    world.settings["digests"] = [{"name": "daily", "at": "21:00", "categories": "all"}]
    world.hot_list(TITLES[0])
    world.run()
    world.telegram.barred[CHANNEL] = "message is too long"
    for hours in (2, 0, 0):
        world.run(hours)
    world.channel["name"] = "news"
    world.run()
    store, edition = world.runner().services.store, edition_id("daily", "2030-03-04")
    works = work_for(store, ["main", "news"], [edition]).values()
    assert [(work.channel, work.state) for work in works] == [("news", State.FAILED)]
