"""An action does what it says, once, however often it is asked for."""

import json
import threading
from dataclasses import replace

import pytest

from service.store.outbox import WORK, State, save_work, work_id
from service.store.pause import switching
from service.store.protocol import AddMember, Claim, Delete
from tests.world.desk import Desk
from tests.world.programs import eventually
from tests.world.server import HANG_UP
from tests.world.telegram import FORUM, refusal

METRO, REWORDED = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了"
THIRD_WORDING = "青岚市地铁5号线正式开通运营"
QUAKE, BANK, BLAST = "澄川县发生4.8级地震", "望舒银行降息", "某化工厂爆炸致{}人死亡"
DIGEST, DIGEST_PAGE = "digest:daily:2030-03-04", "/digests/daily/2030-03-04"
DIGEST_TITLE = "每日简报 · 2030-03-04"


@pytest.fixture(autouse=True)
def _without_briefs(world):
    world.settings |= {"search": [], "models": []}


def holding(world, *titles):
    """A desk, with these stories below the floor."""
    for channel in world.settings["channels"]:
        channel["min_score"] = 99
        channel["max_first_pass"] = 0
    world.hot_list("沿海三县海堤加固工程完工")
    world.run()
    world.hot_list(*titles)
    world.run()
    return Desk(world)


def run_without_floor(world, **when):
    for channel in world.settings["channels"]:
        channel["min_score"] = 0
    return world.run(**when)


def posted(world, *titles):
    """A desk, with each title on a list of its own."""
    for number, title in enumerate(titles):
        world.hot_list(title, name=f"list{number}")
    world.run()
    return Desk(world)


def add_channel(world):
    world.settings["channels"].append(world.channel | {"name": "second", "chat": FORUM})


def with_draft(world, **settings):
    world.settings["digests"] = [{"at": "21:00", "needs_approval": True, **settings}]
    desk = holding(world, METRO, QUAKE, BANK)
    world.run(hours_later=1.1)
    return desk


@pytest.mark.parametrize("hours", [0.1, 60])
def test_a_dismissal_covers_the_story(world, hours):
    desk = holding(world, BLAST.format(3))
    desk.tap(desk.form("/review", "dismiss"))
    world.hot_list(BLAST.format(5))
    run_without_floor(world, hours_later=hours)
    assert (world.telegram.headlines(), desk.state(BLAST.format(5))) == ([], "dismissed")


def test_a_dismissal_by_the_last_release_covers_the_story_and_can_be_undone(world):
    desk = holding(world, BLAST.format(3))
    store = desk.runner.services.store
    work = WORK.get(store, work_id("main", desk.id(BLAST.format(3))))
    store.commit(save_work(replace(work, state=State.DISMISSED), 10**6))
    world.hot_list(BLAST.format(5))
    run_without_floor(world)
    assert world.telegram.headlines() == []
    desk.order("restore", work.event)
    assert [desk.state(BLAST.format(n)) for n in (3, 5)] == ["pending"] * 2


def test_a_dismissal_holds_in_every_channel_unless_one_is_chosen(world):
    add_channel(world)
    desk = holding(world, METRO, QUAKE)
    desk.tap(desk.form("/review", "dismiss", METRO))
    desk.order("dismiss", desk.id(QUAKE), channel="main")
    run_without_floor(world)
    assert (world.telegram.headlines(), world.telegram.headlines(FORUM)) == ([], [QUAKE])


def test_a_dismissal_holds_in_a_later_channel_a_watch_and_a_digest(world):
    world.settings["digests"] = [{"at": "21:00"}]
    desk = holding(world, BLAST.format(3), QUAKE)
    desk.tap(desk.form("/review", "dismiss", "爆炸"))
    add_channel(world)
    world.settings["channels"][1] |= {"max_first_pass": 5, "watch": ["化工厂"]}
    world.hot_list(BLAST.format(3), BLAST.format(5), QUAKE)
    run_without_floor(world, hours_later=1.1)
    assert DIGEST_TITLE in world.telegram.headlines(FORUM)
    assert [post.text for post in world.telegram.posts if "化工厂" in post.text] == []


def test_a_dismissal_stops_a_doubtful_post_that_proves_not_to_have_arrived(world):
    add_channel(world)
    desk = holding(world, METRO, QUAKE)
    desk.order("post", desk.id(QUAKE), channel="main")
    world.telegram.faults = [HANG_UP]
    world.telegram.intercept = refusal(502, "Bad Gateway")
    desk.order("post", desk.id(METRO), channel="main")
    assert desk.state(METRO) == "doubted"
    desk.order("dismiss", desk.id(METRO))
    world.telegram.intercept = None
    for _ in range(2):
        world.run(hours_later=0.5)
    assert (world.telegram.headlines(), desk.state(METRO)) == ([QUAKE], "dismissed")


def test_undo_brings_back_what_was_dismissed_and_a_list_has_it_until_then(world):
    desk = holding(world, METRO, QUAKE)
    form = desk.form("/review", "dismiss", QUAKE)
    first, second = desk.receipt(answer := desk.tap(form)), desk.receipt(desk.tap(form))
    assert (first, second) == (f"Dismissed: {QUAKE} Undo", f"Already dismissed: {QUAKE} Undo")
    assert answer.location.startswith("/review?done=dismiss#row-")
    assert QUAKE in desk.page("/review?tab=dismissed").select_one(".rows").text
    desk.tap(desk.form(answer.location, "restore"))
    assert QUAKE not in desk.page("/review?tab=dismissed").select_one(".rows").text
    run_without_floor(world)
    assert set(world.telegram.headlines()) == {METRO, QUAKE}


@pytest.mark.parametrize("alerts", [True, False], ids=["alert chat", "no alert chat"])
@pytest.mark.parametrize("is_released_form", [True, False])
def test_two_taps_post_once_though_telegram_acknowledges_late(world, alerts, is_released_form):
    world.settings["telegram"]["timeout_seconds"] = 1
    if not alerts:
        del world.settings["alerts"]
    desk, given_up = holding(world, METRO), threading.Event()
    form = desk.form("/review", "post")
    if is_released_form:
        form.poplist("seen")

    def late(call):
        answer = world.telegram.handle(call)
        given_up.wait(30)
        return answer

    world.telegram.faults = [late]
    desk.tap(form, waits=False)
    eventually(world.telegram.headlines)
    desk.tap(form)
    given_up.set()
    desk.tap(form)
    world.run()
    assert world.telegram.headlines() == [METRO]


def test_a_post_of_unknown_fate_is_sent_again_only_by_who_has_seen_that(world):
    del world.settings["alerts"]
    desk = holding(world, METRO)
    world.telegram.faults = [HANG_UP]
    assert "unknown" in desk.receipt(desk.tap(desk.form("/review", "post")))
    form = desk.form("/review?tab=uncertain", "post")
    for _ in range(2):
        desk.tap(form)
    assert world.telegram.headlines() == [METRO]


@pytest.mark.parametrize("second", ["main", "second"])
def test_a_tap_during_the_first_taps_search_is_sent_now(world, second):
    add_channel(world)
    world.settings["search"] = [{"kind": "searxng", "url": world.search.url}]
    desk, asked, may_answer = holding(world, METRO), threading.Event(), threading.Event()
    answer = world.search.answer
    world.search.answer = lambda call: (asked.set(), may_answer.wait(30), answer(call))[-1]
    form = desk.form("/review", "post")
    form["channel"] = "main"
    desk.tap(form, waits=False)
    assert asked.wait(30)
    form["channel"] = second
    queued = desk.tap(form, waits=False)
    may_answer.set()
    desk.wait()
    expected = [[METRO], [METRO] * (second == "second")]
    assert [world.telegram.headlines(), world.telegram.headlines(FORUM)] == expected
    assert desk.receipt(queued).startswith("posted")


def test_items_that_are_chosen_together_become_one_linked_event(world):
    posted(world, METRO)
    desk = posted(world, METRO, REWORDED, THIRD_WORDING)
    path = f"/events/{desk.id(METRO)}"
    form = desk.form(path, "split")
    boxes = desk.page(path).select("input[form=split]")
    form.setlist("titles", [box["value"] for box in boxes if box["aria-label"] != METRO])
    for _ in range(2):
        assert desk.tap(form).status_code == 303
    world.run()
    assert (desk.event(REWORDED).titles, len(world.telegram.posts)) == (
        [REWORDED, THIRD_WORDING],
        2,
    )
    assert desk.page(path).select(f"a[href='/events/{desk.id(REWORDED)}']")
    assert desk.page(f"/events/{desk.id(REWORDED)}").select(f"a[href='{path}']")


def test_a_double_tap_on_split_takes_only_its_item(world):
    posted(world, METRO)
    desk = posted(world, METRO, REWORDED, THIRD_WORDING)
    path = f"/events/{desk.id(METRO)}"
    form = desk.form(path, "split")
    form.setlist("titles", [desk.event(METRO).mentions[1].title_key])
    desk.tap(form)
    answer = desk.tap(form)
    assert desk.event(METRO).titles == [METRO, THIRD_WORDING]
    assert desk.receipt(answer).startswith("Already split off")
    desk.tap(desk.form(answer.location, "merge"))
    assert len(desk.event(METRO).titles) == 3


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("leaving", [METRO, QUAKE])
def test_what_was_told_stays_told_and_its_footer_follows(world, leaving, batch):
    world.channel["batch"] = batch
    desk = posted(world, METRO, QUAKE)
    ids, texts = [desk.id(METRO), desk.id(QUAKE)], [post.text for post in world.telegram.posts]
    desk.merge(METRO, QUAKE)
    world.run()
    assert "list0 #1 · list1 #1" in "".join(post.text for post in world.telegram.posts)
    desk.split(leaving)
    world.run()
    assert [post.text for post in world.telegram.posts] == texts
    assert [desk.id(METRO), desk.id(QUAKE)] == ids


def test_a_batch_is_edited_when_one_of_its_posts_is_merged_into_a_waiting_event(world):
    world.channel["batch"] = True
    posted(world, METRO, QUAKE)
    world.channel["min_score"] = 99
    world.hot_list(BANK, name="list0")
    desk = posted(world)
    [post] = world.telegram.posts
    before = post.text
    answer = desk.merge(BANK, QUAKE)
    world.run()
    assert ("list0 #1 · list1 #1" in post.text, METRO in post.text) == (True, True)
    desk.tap(desk.form(answer.location, "split"))
    run_without_floor(world)
    assert (post.text, world.telegram.headlines()[1:]) == (before, [BANK])


def test_a_refused_batch_goes_out_without_what_was_merged_or_dismissed(world):
    world.channel["batch"] = True
    world.settings["telegram"]["resend_unknown"] = True
    del world.settings["alerts"]
    world.telegram.faults = [HANG_UP, *[refusal(403, "Forbidden: bot was kicked")] * 2]
    desk = posted(world, METRO, QUAKE, BANK)
    world.telegram.faults = []
    assert world.telegram.posts == []
    desk.merge(METRO, QUAKE)
    desk.order("dismiss", desk.id(BANK), channel="main")
    world.run()
    [post] = world.telegram.posts
    assert [title for title in (METRO, QUAKE, BANK) if title in post.text] == [METRO]


@pytest.mark.parametrize("order", [(METRO, QUAKE), (QUAKE, METRO)])
@pytest.mark.parametrize("leaving", [METRO, QUAKE])
def test_after_a_merge_and_a_split_each_has_its_own_state(world, order, leaving):
    desk = holding(world, METRO, QUAKE)
    desk.order("dismiss", desk.id(QUAKE), channel="main")
    desk.merge(*order)
    assert desk.state(METRO) == "dismissed"
    desk.split(leaving)
    assert (desk.state(METRO), desk.state(QUAKE)) == ("pending", "dismissed")
    run_without_floor(world)
    assert world.telegram.headlines() == [METRO]


def test_a_new_wording_of_either_half_joins_the_merged_event(world):
    posted(world, QUAKE, METRO).merge(QUAKE, METRO)
    desk = posted(world, QUAKE, METRO, REWORDED)
    assert (desk.id(REWORDED), len(world.telegram.posts)) == (desk.id(QUAKE), 2)


def test_the_first_half_of_a_merged_event_can_be_split_off_twice(world):
    desk = holding(world, METRO, QUAKE)
    desk.merge(METRO, QUAKE)
    event = desk.event(METRO)
    answers = [desk.order("split", event.id, titles=event.lead.title_key) for _ in range(2)]
    assert desk.receipt(answers[1]) == f"Already split off: {METRO} Undo"


def test_the_rest_is_judged_again_without_the_excluded_title(world):
    world.channel["exclude"] = ["开通了"]
    desk = posted(world, METRO, REWORDED)
    desk.split(REWORDED)
    world.run()
    assert (world.telegram.headlines(), desk.state(REWORDED)) == ([METRO], "filtered")


def test_a_merge_needs_no_id_asks_first_and_leaves_a_forwarding_address(world):
    desk = holding(world, METRO, QUAKE, BANK)
    old = [f"/events/{desk.id(title)}" for title in (QUAKE, METRO)]
    choosing = desk.page(old[1]).select("a.merge")[-1]["href"]
    [choice] = desk.page(f"{choosing}?q=地震").select("a.merge")
    assert QUAKE in desk.page(choice["href"]).text
    assert desk.id(QUAKE) != desk.id(METRO)
    form = desk.form(choice["href"], "merge")
    assert [desk.tap(form).status_code for _ in range(2)] == [303] * 2
    desk.merge(BANK, METRO)
    assert {desk.client.get(path).location for path in old} == {f"/events/{desk.id(BANK)}"}


def test_an_order_of_the_last_release_is_carried_out(world):
    desk = posted(world, METRO, REWORDED)
    order = {"action": "split", "event": desk.id(METRO), "channel": "", "other": "", "items": [2]}
    entry = json.dumps(order | {"serial": "1"})
    desk.runner.services.store.commit([AddMember("orders", entry, world.now, 600)])
    world.run()
    assert world.telegram.headlines() == [METRO, REWORDED]


def test_a_queued_action_is_pending_and_then_has_its_real_outcome(world):
    desk = posted(world, METRO)
    store = desk.runner.services.store
    store.commit([Claim("lease", "a running pass", 60)])
    answer = desk.order("dismiss", desk.id(METRO))
    assert desk.receipt(answer).startswith(f"queued Dismiss: {METRO}")
    store.commit([Delete("lease")])
    world.run()
    assert desk.receipt(answer).startswith("not done")
    assert "too late" in desk.receipt(answer)


def test_a_digest_that_is_approved_twice_is_sent_once_and_all_is_well(world):
    desk, may_answer = with_draft(world), threading.Event()
    world.telegram.faults = [lambda call: may_answer.wait(30) and world.telegram.handle(call)]
    form = desk.form(DIGEST_PAGE, "approve")
    for _ in range(2):
        desk.tap(form, waits=False)
    may_answer.set()
    desk.wait()
    assert "All is well" in desk.page("/").text
    assert desk.receipt(desk.tap(form)) == f"posted Already approved: {DIGEST_TITLE}"
    assert world.telegram.headlines() == [DIGEST_TITLE]


def test_a_post_during_a_pause_says_that_it_waits(world):
    desk = holding(world, METRO)
    store = desk.runner.services.store
    store.commit(switching(store, True, world.now))
    answer = desk.tap(desk.form("/review", "post"))
    assert ("paused" in desk.receipt(answer), world.telegram.headlines()) == (True, [])


def test_an_approval_in_quiet_hours_says_that_it_waits(world):
    world.channel["quiet_hours"] = "21-22"
    desk = with_draft(world)
    answer = desk.order("approve", DIGEST)
    assert ("quiet" in desk.receipt(answer), world.telegram.headlines()) == (True, [])
    world.run(hours_later=1)
    assert desk.receipt(answer).startswith("posted")


@pytest.mark.parametrize("later_passes", [0, 2])
def test_a_rejected_digest_shows_as_failed_and_can_be_sent_again(world, later_passes):
    desk = with_draft(world)
    world.telegram.intercept = refusal(400, "Bad Request: message is too long")
    desk.order("approve", DIGEST)
    for _ in range(later_passes):
        world.run()
    for path in ("/digests", DIGEST_PAGE):
        assert [badge.text for badge in desk.page(path).select("main .badge")] == ["failed"]
    assert "too long" in desk.page(DIGEST_PAGE).text
    world.telegram.intercept = None
    form = desk.form(DIGEST_PAGE, "resend")
    for _ in range(2):
        desk.tap(form)
    assert world.telegram.headlines() == [DIGEST_TITLE]


def test_a_story_is_put_back_into_a_draft_once_and_not_after_approval(world):
    desk = with_draft(world, max_items=1)
    title, other = (a.text for a in desk.page(DIGEST_PAGE).select("#left-out li a")[:2])
    form, too_late = (desk.form(DIGEST_PAGE, "include", text) for text in (title, other))
    assert desk.receipt(desk.tap(form)) == f"Put back: {title}"
    desk.tap(form)
    desk.order("approve", DIGEST)
    [post] = world.telegram.posts_in("@news")
    assert (post.text.count(title), other in post.text) == (1, False)
    assert desk.tap(too_late).status_code == 409


def test_the_left_out_list_says_where_it_stops_and_leads_on(world, monkeypatch):
    monkeypatch.setattr("service.console.lists._PAGE_SIZE", 2)
    desk = with_draft(world, max_items=1)
    first = desk.page(DIGEST_PAGE).select_one("#left-out")
    assert "2 shown, of 3" in first.text
    assert len(desk.page(first.select_one(".pager a")["href"]).select("#left-out[open] li")) == 1
