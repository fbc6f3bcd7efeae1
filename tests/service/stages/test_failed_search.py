"""One failed search does not spoil a story."""

import json

import pytest

from service.operator.actions import OperatorAction, submit
from service.store.ledger import read_ledger
from service.store.outbox import BARE_KEY
from tests.world.search import TAVILY_KEY, Search
from tests.world.server import HANG_UP, Answer
from tests.world.telegram import CHANNEL, refusal

METRO = "青岚市地铁5号线开通"
BRIDGE = "栖霞湾跨海大桥临时封闭"
MAJOR = "澄川山体滑坡致33人遇难"
WORSE = "澄川山体滑坡已致45人遇难"
OTHERS = ("南浦港口恢复通航", "北麓机场扩建获批", "西塘水库开闸放水", "云杉汽车召回十万辆", BRIDGE)
DENIAL = f"官方辟谣{METRO}"
BARE, FOUND = "未找到背景资料", "涉及12个街区"
DOWN = Answer("gone", 404)
MINUTES = 1 / 60

each_store = pytest.mark.usefixtures("on_each_store")


def posts(world):
    return world.telegram.posts_in(CHANNEL)


def coded(world, title):
    ledger = read_ledger(world.runner().services.store)
    return [(d.outcome, d.as_json()["reason_code"]) for d in ledger if d.title == title]


def indexed(world):
    return world.runner().services.store.members(BARE_KEY)


def searches(world, hours_later=5 * MINUTES):
    """Runs a pass, and counts its calls to the engine."""
    world.search.calls.clear()
    world.run(hours_later)
    return len(world.search.calls)


def one_hit(call):
    words = call.query["q"]
    row = {"title": words, "content": f"{words}，{FOUND}。", "url": "https://paper.example/"}
    return {"results": [row]}


@pytest.fixture
def bare(world):
    """A post that went out while search was down, which it no longer is."""
    world.search.fault = DOWN
    world.hot_list(MAJOR)
    world.run()
    world.search.fault = None
    [post] = posts(world)
    assert BARE in post.text
    return post


@each_store
def test_an_event_waits_out_a_rate_limit(world):
    world.search.fault = Answer(status=429)
    world.hot_list(METRO)
    assert world.run().outputs["posted"] == 0
    world.search.fault = None
    world.run(5 * MINUTES)
    [post] = posts(world)
    assert (FOUND in post.text, post.edits) == (True, 0)
    assert coded(world, METRO) == [("held", "search_failed"), ("posted", "first_reading")]


def test_finding_nothing_is_no_reason_to_wait_or_to_search_again(world):
    world.search.articles = lambda query: []
    world.hot_list(METRO)
    assert world.run().outputs["posted"] == 1
    assert searches(world, hours_later=7) == 0


def test_an_event_waits_twice_at_most_though_the_engine_answers_others(world):
    world.search.fault = lambda call: DOWN if call.query["q"] == METRO else {"results": []}
    for other in OTHERS[:3]:
        world.hot_list(METRO, other)
        world.run(5 * MINUTES)
    assert world.outcomes(METRO) == ["held", "held", "posted"]
    assert "as search failed" in world.decisions(METRO)[-1].reason


def test_a_forced_post_neither_waits_nor_is_skipped(world):
    world.channel |= {"exclude": ["地铁"], "without_evidence": "skip"}
    world.search.fault = DOWN
    world.hot_list(METRO)
    world.run()
    asked = OperatorAction(action="post", event=world.decisions(METRO)[0].event, channel="main")
    assert submit(world.runner().services, asked)
    assert world.run().outputs["posted"] == 1


def test_an_event_that_waits_keeps_its_place_and_spends_it_once(world):
    world.channel |= {"max_per_pass": 1, "max_per_day": 2, "min_score": 0.99}
    world.now += 3 * 3600 + 50 * 60  # the whole budget is open
    world.search.fault = DOWN
    world.hot_list(METRO)
    world.run()
    world.search.fault = None
    for name in ("weibo", "other"):
        world.hot_list(BRIDGE, name=name)
    world.run(4 * MINUTES)
    assert world.telegram.headlines() == [METRO]
    world.run(4 * MINUTES)
    assert world.telegram.headlines() == [METRO, BRIDGE]


def test_waiting_neither_expires_an_event_nor_sinks_it_below_the_floor(world):
    world.channel |= {"max_age_hours": 0.5, "min_score": 0.99}
    world.search.fault = DOWN
    world.hot_list(METRO)
    assert [world.run(1).outputs["posted"] for _ in range(3)] == [0, 0, 1]


def test_news_does_not_wait_for_its_follow_up_to_overtake_it(world):
    world.search.fault = DOWN
    world.hot_list(METRO)
    world.run()
    world.search.fault = lambda call: DOWN if call.query["q"] == METRO else one_hit(call)
    world.hot_list(METRO, DENIAL)
    world.run(5 * MINUTES)
    assert [(p.headline, p.reply_to) for p in posts(world)] == [
        (METRO, None),
        (DENIAL, posts(world)[0]),
    ]


@pytest.mark.parametrize("hangs", [False, True])
def test_posts_keep_flowing_when_the_engine_is_down_for_good(world, hangs):
    world.settings["pass_seconds"] = 3
    world.search.fault = (lambda call: Answer(world.search.drip())) if hangs else DOWN
    counts = []
    for title in OTHERS:
        world.hot_list(title)
        counts.append(world.run(hours_later=1).outputs["posted"])
    assert counts == [0, 0, 3, 1, 1]


def test_a_dead_engine_beside_a_working_one_makes_nothing_wait(world):
    with Search() as second:
        second.articles = lambda query: []
        world.settings["search"].append(
            {"kind": "tavily", "url": second.url, "api_key": TAVILY_KEY}
        )
        world.search.fault = DOWN
        for title in OTHERS[:4]:
            world.hot_list(title)
            world.run(MINUTES)
    assert world.outcomes(OTHERS[3]) == ["posted"]
    assert indexed(world) == []


def test_a_bare_post_is_edited_once_search_works(world, on_each_store, bare):
    footer = bare.text.splitlines()[-1]
    report = world.run(5 * MINUTES)
    assert (report.status, report.outputs["posted"]) == ("succeeded", 0)
    assert (posts(world), bare.edits, bare.text.splitlines()[-1]) == ([bare], 1, footer)
    assert ("为何重要" in bare.text, BARE in bare.text) == (True, False)
    assert coded(world, MAJOR) == [("posted", "first_reading"), ("edited", "searched_again")]
    assert (searches(world, hours_later=7), bare.edits, indexed(world)) == (0, 1, [])


def test_with_no_model_the_edit_quotes_the_evidence(world, bare):
    world.settings["models"] = []
    world.run()
    assert f"“据报道，{MAJOR}" in bare.text


def test_a_slow_model_replaces_the_quotation_later(world, bare):
    world.settings["pass_seconds"] = 4
    world.models.fault = lambda call: Answer(world.models.drip())
    world.run()
    assert f"“据报道，{MAJOR}" in bare.text
    world.models.fault = None
    world.run(5 * MINUTES)
    assert "为何重要" in bare.text


def test_a_model_that_errs_once_replaces_the_quotation_later(world, bare):
    world.models.fault = Answer({"error": "busy"}, 400)
    world.run(5 * MINUTES)
    assert f"“据报道，{MAJOR}" in bare.text
    world.models.fault = None
    world.run(5 * MINUTES)
    assert "为何重要" in bare.text


def test_one_query_that_keeps_failing_rests_no_engine(world):
    world.search.fault = lambda call: DOWN if call.query["q"] == METRO else one_hit(call)
    world.hot_list(METRO)
    for _ in range(3):
        world.run(5 * MINUTES)
    world.hot_list(METRO, MAJOR)
    world.run(5 * MINUTES)
    assert FOUND in posts(world)[-1].text


def test_a_cut_off_teaser_is_no_reason_not_to_wait(world):
    world.settings["models"] = []
    world.search.fault = DOWN
    world.feed({"title": METRO, "description": "全线设22座车站，首周还可..."})
    world.run()
    assert coded(world, METRO) == [("held", "search_failed")]


def test_an_edited_reply_stays_a_reply_and_its_footer_stays_current(world, bare):
    world.search.fault = DOWN
    world.hot_list(WORSE)
    world.run(5 * MINUTES)
    world.search.fault = None
    world.hot_list(WORSE, name="other")
    world.run(5 * MINUTES)
    _, reply = posts(world)
    assert (reply.reply_to, FOUND in reply.text, "other #1" in reply.text) == (bare, True, True)
    assert world.outcomes(WORSE) == ["follow_up", "merged", "edited"]


@pytest.mark.parametrize("has_arrived", [False, True])
def test_an_edit_that_fails_is_made_in_the_next_pass(world, on_each_store, bare, has_arrived):
    def lose_answer(call):
        world.telegram.handle(call)
        return HANG_UP

    world.telegram.faults = [lose_answer if has_arrived else refusal(502, "Bad Gateway")]
    assert "not edited" in world.run().error
    assert world.outcomes(MAJOR) == ["posted"]
    assert searches(world) == 0
    assert (posts(world), bare.edits, len(world.models.calls)) == ([bare], 1, 1)
    assert world.outcomes(MAJOR) == ["posted", "edited"]


def test_a_deleted_post_is_not_made_again(world, bare):
    world.telegram.posts.remove(bare)
    world.run()
    world.run()
    assert (posts(world), world.outcomes(MAJOR), indexed(world)) == ([], ["posted"], [])


def test_a_brief_that_would_need_a_second_part_gives_way_to_a_quotation(world, bare, monkeypatch):
    monkeypatch.setattr("channels.telegram_html._ROOM_LINK_BYTES", 30)
    world.search.articles = lambda query: [
        {"title": query, "text": f"{query}，当地封路{n}处。", "url": f"https://site{n}.example/"}
        for n in (21, 22)
    ]
    world.models.write = lambda data: json.dumps({"summary": "当地封路21处。", "sources": [1, 2]})
    world.run()
    assert (posts(world), "当地封路21处。” — site21" in bare.text) == ([bare], True)
    assert "no model wrote" in world.decisions(MAJOR)[-1].reason


def test_a_search_that_then_finds_nothing_is_the_last(world, bare):
    world.search.articles = lambda query: []
    assert searches(world)
    assert (searches(world, hours_later=7), bare.edits, indexed(world)) == (0, 0, [])


def test_tries_grow_rare_and_end_with_max_age_hours(world, bare):
    world.search.fault = DOWN
    assert [searches(world, hours) for hours in (4, 1, 1.5, 6)] == [1, 0, 1, 0]
    assert indexed(world) == []


def test_few_posts_are_searched_again_in_a_pass_and_after_the_new_ones(world):
    world.channel |= {"max_first_pass": 9, "max_per_pass": 9}
    world.search.fault = DOWN
    world.hot_list(*OTHERS, METRO)
    for _ in range(3):
        world.run()
    world.search.fault = None
    assert (searches(world), world.run().status) == (0, "succeeded")  # the engine rests
    world.telegram.calls.clear()
    world.hot_list(MAJOR)
    world.run(hours_later=1)
    assert (world.search.queries[0], len(world.search.queries)) == (MAJOR, 6)
    methods = [call.path.rpartition("/")[2] for call in world.telegram.calls]
    assert methods == ["sendMessage", *["editMessageText"] * 5]
    world.run()
    assert [post.edits for post in posts(world)] == [1] * 6 + [0]


def test_a_channel_that_cannot_edit_is_not_searched_for_again(world):
    world.settings["channels"] = [{"name": "main", "min_score": 0}]
    world.search.fault = DOWN
    world.hot_list(MAJOR)
    assert world.run().outputs["posted"] == 1
    assert (indexed(world), searches(world)) == ([], 0)


def test_a_dry_run_shows_what_would_wait_and_mends_nothing(world, bare):
    world.run(dry_run=True)
    assert (world.search.queries, bare.edits) == ([], 0)
    world.search.fault = DOWN
    world.hot_list(METRO)
    assert [post["title"] for post in world.run(dry_run=True).outputs["posts"]] == [METRO]
    assert world.outcomes(METRO) == []


@each_store
def test_a_skipped_event_frees_its_place_and_returns_only_with_another_source(world):
    world.channel |= {"without_evidence": "skip", "max_per_day": 1}
    found = world.search.articles
    world.search.articles = lambda query: [] if query == METRO else found(query)
    world.hot_list(METRO, BRIDGE)
    world.run()
    world.run()
    assert world.telegram.headlines() == [BRIDGE]
    assert coded(world, METRO) == [("filtered", "without_evidence")]
    assert searches(world, hours_later=7) == 0
    world.feed(
        {"title": METRO, "link": "https://blog.example/1", "description": "全线设22座车站。"}
    )
    world.run()
    assert world.telegram.headlines() == [BRIDGE, METRO]


def test_even_major_news_waits_rather_than_be_skipped(world):
    world.channel["without_evidence"] = "skip"
    world.search.fault = DOWN
    world.hot_list(MAJOR)
    for _ in range(4):
        world.run()
    assert (posts(world), world.outcomes(MAJOR)) == ([], ["held", "held", "filtered"])


def test_the_follow_up_of_a_skipped_event_is_a_post_of_its_own(world):
    world.channel["without_evidence"] = "skip"
    world.search.fault = DOWN
    world.hot_list(METRO)
    world.run()
    world.search.fault = lambda call: {"results": []} if call.query["q"] == METRO else one_hit(call)
    world.hot_list(METRO, DENIAL)
    world.run(5 * MINUTES)
    assert (world.outcomes(METRO), world.outcomes(DENIAL)) == (["held", "filtered"], ["posted"])


def test_a_replay_has_no_search_and_so_skips_nothing(world):
    world.channel["without_evidence"] = "skip"
    line = {"at": "2030-03-04T20:00:00+08:00", "source": "weibo", "items": [{"title": METRO}]}
    (file := world.folder / "day.jsonl").write_text(json.dumps(line))
    assert json.loads(world.cli("replay", file, "--json").stdout)["outcome"] == "posted"


def test_a_bug_in_rendering_the_new_text_costs_only_the_edit(world, bare, monkeypatch):
    monkeypatch.setattr("channels.telegram.to_parts", lambda *_: 1 / 0)
    report = world.run(5 * MINUTES)
    assert (report.status, bare.edits) == ("partial-succeeded", 0)
    assert "channel main: internal error" in report.error
