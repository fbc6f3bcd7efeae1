"""A feed's entries from pass to pass. test_identity.py has the table of what is one entry."""

from email.utils import formatdate

import pytest

from service.stages.merge import stage as merge
from service.store.entries import Known, Traits, known_entries, relisting
from service.store.memory import MemoryStore
from service.store.protocol import StoreError

PORT, RICE = "青岚港新码头启用", "松川大米迎来丰收"
DAY = 24


@pytest.fixture
def entry(world):
    world.settings |= {"search": [], "models": []}
    start = world.now

    def entry(title=PORT, hours=1, **fields):
        date = formatdate(start - hours * 3600)
        link = f"https://a.example/{title.replace(' ', '')}"
        return {"title": title, "link": link, "pubDate": date, "description": "正文。"} | fields

    return entry


def passes(world, *listings, hours_later=0):
    """How many each posts."""
    counts = []
    for listing in listings:
        world.feed(*listing)
        counts.append(world.run(hours_later).outputs["posted"])
    return counts


@pytest.mark.usefixtures("on_each_store")
def test_a_link_that_keeps_moving_is_posted_once(world, entry):
    links = (f"https://mp.example/s?id=7&signature={n}" for n in range(3))
    assert passes(world, *([entry(link=link, guid=link)] for link in links)) == [1, 0, 0]


def test_an_entry_that_is_replaced_is_posted_each_time(world, entry):
    texts = enumerate(["暂无余票", "周六场开售", "暂无余票"])
    listings = [[entry(hours=3 - n, guid=f"c{n}", description=text)] for n, text in texts]
    assert passes(world, *listings, listings[-1] * 2) == [1, 1, 1, 0]
    assert "周六场开售" in world.telegram.posts[1].text


def test_a_reused_guid_is_another_post_and_a_reworded_title_is_not(world, entry):
    first, second = (
        entry(hours=3, guid="room-7"),
        entry(RICE, guid="room-7", description="另一段。"),
    )
    reworded = second | {"title": "松川大米今年迎来丰收"}
    assert passes(world, [first], [second], [reworded], [second], [reworded]) == [1, 1, 0, 0, 0]
    assert world.outcomes(reworded["title"]) == ["merged"]


def test_old_entries_are_not_news_and_why_gives_their_age(world, entry):
    old = [entry(f"Note {n}", hours=90 * DAY) for n in range(8)]
    assert passes(world, [], old, [*old, entry(hours=6 * DAY)]) == [0, 0, 1]
    assert "published 90 days before it was first seen" in world.cli("why", "Note 3").stdout


def test_a_sources_own_age_limit_stands_in_for_the_week(world, entry):
    world.feed(max_age_hours=100 * DAY)
    assert passes(world, [], [entry(hours=90 * DAY), entry(RICE, hours=101 * DAY)]) == [0, 1]


def test_old_entries_fill_only_the_places_that_a_first_readings_news_leaves(world, entry):
    world.channel["max_first_pass"] = 2
    world.feed(*(entry(f"Note {n}", hours=(300 + n) * DAY) for n in range(3)), weight=5)
    world.feed(entry(), name="other")
    world.run()
    assert sorted(world.telegram.headlines()) == ["Note 0", PORT]


def test_a_list_may_rank_something_old(world, entry):
    world.feed(ranked=True)
    assert passes(world, [entry()], [entry(RICE, hours=90 * DAY)]) == [1, 1]


@pytest.mark.parametrize("date", [{}, {"pubDate": ""}])
def test_an_entry_that_returns_is_not_posted_again(world, entry, date):
    a, b = entry(**date), entry(RICE, **date)
    assert passes(world, [a, b], [a], [a], [a], [a, b], hours_later=3 * DAY) == [2, 0, 0, 0, 0]


@pytest.mark.parametrize("new_address", [False, True])
def test_a_blog_that_moves_posts_nothing_old(world, entry, new_address):
    def blog(host):
        return [entry(f"Note {n}", hours=n + 1, link=f"https://{host}/{n}") for n in range(30)]

    assert passes(world, blog("a.example")) == [3]
    if new_address:
        world.settings["sources"][0]["url"] += "?moved"
    assert passes(world, blog("b.example"), [entry(), *blog("b.example")]) == [0, 1]


@pytest.mark.parametrize("change", [{"url": "?moved", "name": "diary"}, {"ranked": True}])
def test_a_first_reading_knows_the_posts_of_over_a_week_ago(world, entry, change):
    assert passes(world, [entry()]) == [1]
    source = world.settings["sources"][0]
    source |= change | {"url": source["url"] + change.get("url", "")}
    assert world.run(hours_later=8 * DAY).outputs["posted"] == 0


def test_an_entry_of_a_known_feed_is_no_first_sighting_in_whichever_commit(
    world, entry, monkeypatch
):
    world.channel["max_first_pass"] = 0
    world.feed(name="known")
    world.run()
    for name in ("known", "added"):
        world.feed(entry(), name=name)
    world.settings["sources"].reverse()
    monkeypatch.setattr(merge, "_ITEMS_PER_COMMIT", 1)
    assert world.run().outputs["posted"] == 1


def test_feeds_that_move_are_committed_in_batches_too(world, entry, monkeypatch):
    batches, commit = [], merge._merge_batch
    monkeypatch.setattr(merge, "_ITEMS_PER_COMMIT", 1)
    monkeypatch.setattr(merge, "_merge_batch", lambda *given: batches.append(1) or commit(*given))
    for host in ("a", "b"):
        for name in ("one", "two"):
            world.feed(entry(link=f"https://{host}.example/{name}"), name=name)
        batches.clear()
        report = world.run()
    assert (report.outputs["new"], len(batches)) == (0, 2)


def test_a_long_first_reading_makes_events_of_its_newest_entries(world, entry, monkeypatch):
    monkeypatch.setattr("service.stages.novelty.stage._FIRST_ENTRIES", 10)
    oldest_first = [entry(f"Note {n}", hours=30 - n) for n in range(30)]
    assert passes(world, oldest_first, [*oldest_first, entry()]) == [3, 1]
    decisions = [d for d in world.decisions() if d.title != PORT]
    assert len(decisions) == 30
    assert {d.title for d in decisions if d.event} == {f"Note {n}" for n in range(20, 30)}


@pytest.mark.usefixtures("on_each_store")
def test_a_pass_that_stops_between_commits_doubles_and_loses_nothing(world, entry, monkeypatch):
    names, commit = ["one", "two", "three"], merge._merge_batch
    for name in names:
        world.feed(name=name)
    world.run()
    for number, name in enumerate(names):
        world.feed(entry(), entry(f"Note {number}"), name=name)

    def stop_at_two(run, batch, *rest):
        if batch[0].reading.source.name == "two":
            raise StoreError("gone")
        return commit(run, batch, *rest)

    monkeypatch.setattr(merge, "_ITEMS_PER_COMMIT", 2)
    with monkeypatch.context() as patch:
        patch.setattr(merge, "_merge_batch", stop_at_two)
        assert world.run().status == "failed"
    assert world.run().outputs["new"] == 4
    assert sorted(world.telegram.headlines()) == ["Note 0", "Note 1", "Note 2", PORT]
    assert world.outcomes(PORT) == ["merged", "merged", "posted"]


@pytest.mark.parametrize(("per_day", "kept"), [(20, 200), (100, 700)])
def test_a_feed_remembers_a_weeks_past_entries_and_at_least_200(per_day, kept):
    store = MemoryStore(lambda: 0)
    for day in range(20):
        listed = (Known(Traits(f"{day}-{n}", *[""] * 5, "A title")) for n in range(per_day))
        before = known_entries(store, ["blog"])["blog"]
        store.commit(list(relisting("blog", before, ((None, e) for e in listed), day * 86_400)))
    known = known_entries(store, ["blog"])["blog"]
    assert len(known) == kept + per_day
    assert known[-per_day - 1].traits.guid.startswith("18-")
