import pytest

from tests.world.server import Answer

METRO, QUAKE, ROCKET = "青岚市地铁5号线开通", "澄川县发生4.8级地震", "星槎三号卫星发射成功"
WEEK = 7 * 86_400


def entry(number, **fields):
    return {"title": f"Note {number}", "link": f"https://blog.example/{number}", **fields}


def test_the_same_list_after_midnight_sends_nothing(world):
    world.hot_list(METRO, QUAKE)
    assert world.run(hours_later=3.5).outputs["posted"] == 2
    assert world.run(hours_later=0.6).outputs["posted"] == 0


@pytest.mark.parametrize("spelling", ["#甲地地震#", "甲地 地震", "甲地地震！"])
def test_a_respelling_is_the_same_item(world, spelling):
    world.hot_list("甲地地震", spelling)
    assert world.run().outputs["new"] == 1
    world.hot_list(spelling)
    assert world.run().outputs["new"] == 0
    assert world.telegram.headlines() == ["甲地地震"]


def test_one_title_on_two_lists_is_one_post_naming_both(world):
    world.hot_list(METRO)
    world.hot_list(QUAKE, METRO, name="other")
    world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]
    assert "微博 #1 · other #2" in world.telegram.posts[0].text
    assert world.outcomes(METRO) == ["merged", "posted"]


def test_a_row_below_top_is_posted_when_it_climbs_and_only_then(world):
    for titles in ([METRO, QUAKE], [QUAKE, METRO], [METRO, QUAKE]):
        world.hot_list(*titles, top=1)
        world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_expiry_counts_from_the_last_sighting(world):
    world.hot_list(METRO, top=10)
    world.feed(entry(1))
    for day in range(6):
        world.sites.pages["/weibo"]["data"]["realtime"][1:] = [{"word": f"d{day}", "realpos": 40}]
        world.run(hours_later=5 * 24)
    assert sorted(world.telegram.headlines()) == ["Note 1", METRO]


def test_a_title_unseen_for_a_week_is_new_again(world):
    for title in (METRO, QUAKE, ROCKET, METRO):
        world.hot_list(title)
        world.run(hours_later=3 * 24)
    assert world.telegram.headlines() == [METRO, QUAKE, ROCKET, METRO]


def test_redis_holds_the_claim_and_the_hash_and_every_key_expires(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    redis = redis_server.client
    world.hot_list(METRO)
    first = world.run()
    claim, _ = redis.keys("hotbrief:seen:*")  # its title and its link
    item = claim.replace("seen", "item")
    assert redis.get(claim) == first.id
    assert redis.hget(item, "first_seen") == redis.hget(item, "last_push") == f"{world.now:.0f}"

    redis.expire(claim, 60)
    world.hot_list(QUAKE, METRO)
    world.run(hours_later=1)
    assert WEEK - 60 < redis.ttl(claim) <= WEEK
    assert redis.hget(item, "last_rank") == "2"
    assert all(key.startswith("hotbrief:") and redis.ttl(key) != -1 for key in redis.keys())  # noqa: SIM118


def test_first_sightings_share_one_cap_and_the_rest_stay_unposted(world):
    world.hot_list(METRO, QUAKE, ROCKET)
    world.feed(*map(entry, range(200)))
    assert [world.run().outputs["posted"] for _ in range(2)] == [3, 0]
    assert sum(decision.outcome == "baseline" for decision in world.decisions()) == 200


def test_a_source_added_later_gets_the_cap_too(world):
    world.hot_list(METRO)
    world.run()
    world.hot_list(METRO, QUAKE)
    world.feed(*map(entry, range(20)))
    assert [world.run().outputs["posted"] for _ in range(2)] == [1 + 3, 0]


def test_a_failed_first_fetch_does_not_use_up_the_first_sighting(world):
    world.source("blog", "feed", Answer(status=404))
    world.run()
    world.feed(*map(entry, range(20)))
    assert world.run().outputs["posted"] == 3


def test_a_baseline_item_is_posted_once_another_list_picks_it_up(world):
    world.channel["max_first_pass"] = 0
    world.hot_list(METRO)
    world.hot_list(QUAKE, name="other")
    world.run()
    world.hot_list(QUAKE, METRO, name="other")
    world.run(hours_later=1)
    assert world.telegram.headlines() == [METRO]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (entry(1), entry(1)),
        (entry(1, guid="a"), entry(1, guid="b")),
        (entry(1), entry(1, link="https://blog.example/1?utm_source=rss")),
        (entry(1), entry(1, link="http://www.blog.example/1/")),
        (entry(1, guid="a"), entry(1, guid="a", link="https://moved.example/one")),
        ({"title": "No link"}, {"title": "No link"}),
    ],
)
def test_a_feed_entry_is_known_by_its_link_or_guid(world, before, after):
    world.feed(before)
    assert world.run().outputs["posted"] == 1
    world.feed(after)
    assert world.run().outputs["new"] == 0


def test_equal_titles_and_guids_in_two_feeds_are_two_posts(world):
    for name in ("one", "two"):
        world.feed({"title": "0.2.0", "guid": "1", "link": f"https://{name}.example/v"}, name=name)
    assert world.run().outputs["posted"] == 2


def test_entries_that_share_a_link_are_told_apart(world):
    entries = [entry(number, link="https://blog.example/news") for number in range(3)]
    for count in (1, 2, 3):
        world.feed(*entries[:count])
        world.run()
    assert world.telegram.headlines() == ["Note 0", "Note 1", "Note 2"]


def test_an_entry_listed_twice_with_two_dates_is_one_post(world):
    dates = [f"0{day} Mar 2030 10:00 GMT" for day in (1, 2, 3)]
    for listed in (dates[:1], dates[:2], dates):
        world.feed(*(entry(1, guid="a", pubDate=date) for date in listed))
        world.run()
    assert world.telegram.headlines() == ["Note 1"]


def test_a_feed_that_was_empty_for_weeks_does_not_repeat_itself(world):
    for entries in ([entry(1)], [], [], [], [entry(1)]):
        world.feed(*entries)
        world.run(hours_later=5 * 24)
    assert world.telegram.headlines() == ["Note 1"]


def test_a_trial_with_no_channels_leaves_the_items_to_the_real_one(world):
    del world.settings["store"]
    channels = world.settings.pop("channels")
    world.hot_list(METRO)
    assert world.run().outputs["posted"] == 1
    world.settings["channels"] = channels
    world.run()
    assert world.telegram.headlines() == [METRO]
