"""Events and an event: ranks, reasons and search."""

import re
import time
from dataclasses import replace

import pytest

from service.console.chart import best_ranks
from service.context.view import open_view
from service.operator.history import find_events
from service.operator.search import matching
from service.pipeline.execution import PassRequest
from service.query.rankings import Rankings
from service.store.backup import export, read_backup, restore
from service.store.digests import EDITION_INDEX
from service.store.events import EVENTS
from service.store.lease import between_passes
from service.store.protocol import Delete, Put
from tests.world.programs import TRIGGER_TOKEN

METRO, REWORDED, QUAKE = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了", "澄川县发生4.8级地震"
ROCKET, BRIDGE = "星槎三号卫星发射成功", "望江大桥完成合龙"


class Desk:
    """One long-lived server, whose passes and pages share their memory."""

    def __init__(self, world):
        self.world, self.runner = world, world.runner()
        self.store = self.runner.services.store
        self.client = world.app(self.runner).test_client()
        self.client.post("/login", data={"token": TRIGGER_TOKEN})

    def lists(self, *titles, hours_later=1):
        self.world.hot_list(*titles)
        self.world.now += hours_later * 3600
        self.runner.start(PassRequest()).result()

    def html(self, path, language="en"):
        self.client.post("/login", data={"token": TRIGGER_TOKEN})  # days may have passed
        answer = self.client.get(path, headers={"Accept-Language": language})
        assert answer.status_code == 200
        return answer.text

    def text(self, path):
        return " ".join(re.sub("<[^>]+>", "", self.html(path)).split())

    def titles(self, path):
        return re.findall(r'class="title"[^>]*>([^<]+)', self.html(path))

    def event(self, title):
        return find_events(open_view(self.runner.services), title)[0]

    def line(self, title):
        """In hours from its start."""
        event, rankings = self.event(title), Rankings(open_view(self.runner.services))
        runs = best_ranks([spell for m in event.mentions for spell in rankings.spells(m)])
        return [[(round((at - event.first_seen) / 3600), rank) for at, rank in r] for r in runs]


@pytest.fixture
def desk(world):
    world.settings["models"], world.settings["search"] = [], []
    world.hot_list(METRO)
    return Desk(world)


def test_the_chart_keeps_to_the_best_of_a_lists_titles(desk):
    desk.lists(METRO, REWORDED, QUAKE)
    desk.lists(METRO, QUAKE, REWORDED)
    desk.lists(METRO, QUAKE, ROCKET, REWORDED)
    assert len(desk.event(METRO).mentions) == 2
    assert desk.line(METRO) == [[(0, 1), (2, 1)]]


def test_the_chart_has_a_gap_for_an_absence_and_a_step_for_a_jump(desk):
    for titles in ([METRO, QUAKE], [METRO], [METRO], [METRO, ROCKET, QUAKE], [ROCKET, METRO]):
        desk.lists(*titles)
    assert desk.line(QUAKE) == [[(0, 2), (1, 2)], [(3, 3), (4, 3)]]
    assert desk.line(METRO) == [[(0, 1), (4, 1), (4, 2), (4, 2)]]
    assert desk.html(f"/events/{desk.event(QUAKE).id}").count("<polyline") == 2


def test_the_current_and_the_best_rank_are_both_named(desk):
    desk.lists(METRO, QUAKE)
    desk.lists(ROCKET, BRIDGE, METRO)
    for title, told in ((METRO, "now #3 · best #1"), (QUAKE, "left · best #2")):
        assert told in desk.text(f"/events?q={title}")
        assert told in desk.text(f"/events/{desk.event(title).id}")
    desk.world.now += 86_400
    assert "when last read #3 · best #1" in desk.text("/events")


def test_an_item_whose_leaving_was_never_recorded_has_left_all_the_same(desk):
    desk.lists(METRO, QUAKE)
    desk.lists(METRO)
    event = desk.event(QUAKE)
    old = replace(event, mentions=(replace(event.lead, crossings=()),))
    desk.store.commit([EVENTS.put(event.id, old, 86_400)])
    desk.lists(METRO)
    assert "left · best #2" in desk.text(f"/events/{event.id}")
    assert desk.line(QUAKE) == [[(0, 2), (0, 2)]]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("青岚 开通", ["metro"]),
        ("開通，青嵐", ["metro"]),
        ("青岚市开通", ["metro"]),
        ("青岚 地震", []),
        ("青岚地震", []),
        ("Rust - 2.0", ["rust"]),
        ("released rust", ["rust"]),
        ("-", []),
    ],
)
def test_a_search_takes_its_words_in_any_order(query, found):
    assert matching(query, {"metro": METRO, "quake": QUAKE, "rust": "rust2.0released"}) == found


def test_a_search_shows_the_merged_item_that_it_found(desk):
    desk.lists(METRO, QUAKE, REWORDED)
    assert desk.titles("/events?q=青岚 开通") == [METRO]
    assert REWORDED not in desk.text("/events?q=青岚 开通")
    assert f"Found in: {REWORDED}" in desk.text("/events?q=五号线 青岚")


def test_the_commands_search_alike(world):
    world.now = time.time()
    world.hot_list(METRO, QUAKE, REWORDED)
    world.run()
    for command in (("why", "五号线 青岚"), ("events", "--search", "五号线 青岚")):
        shown = world.cli(*command).stdout
        assert (REWORDED in shown, QUAKE in shown) == (True, False)


def test_a_watched_title_is_found_though_it_has_no_event(world):
    world.channel["watch"] = ["大桥"]
    world.hot_list(METRO, top=1)
    desk = Desk(world)
    desk.lists(METRO)
    assert desk.titles("/events?q=望江 合龙") == []
    desk.lists(METRO, BRIDGE)
    assert desk.titles("/events?q=望江 合龙") == [BRIDGE]
    assert "watched" in desk.text("/events?q=望江 合龙")


@pytest.mark.usefixtures("on_each_store")
def test_the_pages_follow_passes_expiry_and_an_import(world):
    world.channel["max_per_pass"] = 1
    world.hot_list(METRO)
    desk = Desk(world)

    def shown():
        world.now += 600
        paths = ("/events", "/events?state=posted", "/review", "/events?q=澄川")
        return [sorted(desk.titles(path)) for path in paths]

    desk.lists(METRO)
    assert shown() == [[METRO], [METRO], [], []]
    desk.lists(METRO, QUAKE, ROCKET)
    early = [sorted([METRO, QUAKE, ROCKET]), sorted([METRO, QUAKE]), [ROCKET], [QUAKE]]
    assert shown() == early
    rocket, backup = f"/events/{desk.event(ROCKET).id}", list(export(desk.store, world.now))
    assert "badge posted" not in desk.html(rocket)

    desk.lists(METRO, QUAKE, ROCKET)
    assert shown() == [early[0], early[0], [], [QUAKE]]
    assert "badge posted" in desk.html(rocket)

    with between_passes(desk.store, 60, 0) as lease:
        restore(desk.store, read_backup(backup, world.now), lease, replace=True)
    assert shown() == early

    desk.lists(BRIDGE, hours_later=15 * 24)
    assert shown() == [[BRIDGE], [BRIDGE], [], []]


def test_a_filter_follows_a_rename_that_another_process_made(desk, world):
    desk.lists(METRO)
    assert desk.titles("/events?source=weibo") == [METRO]
    world.now += 600
    desk.titles("/events?source=weibo")
    world.settings["sources"][0]["name"] = "sina"
    world.run(hours_later=1)
    assert desk.titles("/events?source=sina") == [METRO]


def test_a_later_visit_reads_only_the_events_that_it_shows(desk, monkeypatch):
    desk.lists(METRO, ROCKET, BRIDGE)
    desk.lists(QUAKE, hours_later=72)
    desk.world.now += 600
    paths, read = ("/events?q=澄川", "/review", f"/events/{desk.event(QUAKE).id}"), set()
    for path in paths:
        desk.html(path)
    values, members = desk.store.values, desk.store.members
    monkeypatch.setattr(desk.store, "values", lambda keys: read.update(keys) or values(keys))
    monkeypatch.setattr(desk.store, "members", lambda *a: read.update(m := members(*a)) or m)
    for path in paths:
        desk.html(path)
    assert {key for key in read if key[:6] == "event:"} == {f"event:{desk.event(QUAKE).id}"}
    assert METRO not in str(read)


def test_the_list_of_digests_reads_an_edition_only_if_it_has_no_cover(world):
    world.settings["digests"] = [{"at": "20:00"}]
    world.hot_list(METRO, QUAKE)
    desk = Desk(world)
    desk.lists(METRO, QUAKE)
    desk.lists(METRO, QUAKE, hours_later=23.5)
    [(edition, _)] = desk.store.members(EDITION_INDEX)
    listed, [whole] = desk.text("/digests"), desk.store.values([f"edition:{edition}"])
    assert "2030-03-05" in listed
    assert "/ 2" in listed
    desk.store.commit([Delete(f"edition:{edition}")])
    assert desk.text("/digests") == listed
    desk.store.commit([Put(f"edition:{edition}", whole, 60), Delete(f"cover:{edition}")])
    assert desk.text("/digests") == listed
