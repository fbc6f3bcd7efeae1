"""Every title with a watched word is shown once, whatever else becomes of it."""

import json
import re
from itertools import chain

import pytest

from service.config.load import ConfigError, load_settings
from service.store.outbox import unfinished_work
from service.store.protocol import Delete, Put
from tests.world.server import HANG_UP
from tests.world.telegram import CHANNEL, OPERATOR, refusal

RATES, OUTAGE, ROCKET = "望舒银行宣布下调存款利率", "网友称望舒银行App打不开", "星槎卫星今晨升空"
FILLERS = ["青岚市地铁5号线开通", "澄川县发生4.8级地震", "沿海三县海堤加固工程完工"]
LONG_AGO = "Mon, 01 Jan 2029 00:00:00 GMT"


@pytest.fixture(autouse=True)
def _watching(world):
    world.channel |= {"watch": ["望舒银行", "星槎"], "watch_only": True}


def shown(world):
    """The titles in each watch message."""
    texts = (post.text for post in world.telegram.posts_in(CHANNEL) if post.text.startswith("👀"))
    return [re.findall(r"^• (.+?) · ", text, re.M) for text in texts]


def watched(world):
    return [decision.title for decision in world.decisions() if decision.outcome == "watched"]


def watch_file(world, text):
    (world.folder / "words.txt").write_text(text, encoding="utf-8")
    world.channel |= {"watch": [], "watch_file": str(world.folder / "words.txt")}


def many(count):
    return [f"望舒银行第{number}家网点今日开业" for number in range(count)]


@pytest.mark.usefixtures("on_each_store")
def test_one_message_holds_the_hits_of_any_rank_by_word(world):
    world.channel |= {"max_per_pass": 0, "max_per_day": 0, "categories": ["sports"]}
    world.hot_list(*FILLERS, ROCKET, OUTAGE, RATES, top=1, label="甲榜")
    world.hot_list(RATES, name="other", label="乙榜")
    report = world.run()
    [post] = world.telegram.posts
    assert post.text == (
        "👀 望舒银行 · 星槎 · 3 条\n\n"
        f"望舒银行\n• {RATES} · 乙榜 #1 · 甲榜 #6\n• {OUTAGE} · 甲榜 #5\n\n"
        f"星槎\n• {ROCKET} · 甲榜 #4"
    )
    assert "网友称<b>望舒银行</b>App打不开" in post.form["text"]
    assert len(post.links) == 4
    assert (report.status, report.outputs["posted"]) == ("succeeded", 1)
    assert world.search.calls == world.models.calls == []
    assert [(d.title, bool(d.event)) for d in world.decisions()] == [
        (RATES, True),
        (OUTAGE, False),
        (ROCKET, False),
    ]
    assert {d.outcome for d in world.decisions()} == {"watched"}


def test_a_title_is_new_only_if_it_differs_after_normalising(world):
    world.hot_list(RATES)
    world.run()
    world.hot_list(FILLERS[0])
    world.hot_list("#望舒銀行 宣布下調存款利率#", f"{RATES}0.1个点", name="other")
    world.run(hours_later=20 * 24)
    assert shown(world) == [[RATES], [f"{RATES}0.1个点"]]


def test_a_title_is_known_while_it_is_listed_and_for_a_month_after(world):
    for number in range(4):
        world.hot_list(RATES, f"第{number}天")
        world.run(hours_later=20 * 24)
    assert shown(world) == [[RATES]]
    world.hot_list(RATES)
    world.run(hours_later=31 * 24)
    assert shown(world) == [[RATES], [RATES]]


def test_a_new_word_shows_what_is_listed_now_even_in_a_feed_that_stands_still(world):
    world.hot_list(RATES, FILLERS[0])
    world.feed({"title": "地铁票价答疑", "link": "https://blog.example/1", "pubDate": LONG_AGO})
    world.run()
    world.run()
    world.channel["watch"].append("地铁")
    world.run()
    world.run()
    assert shown(world) == [[RATES], [FILLERS[0], "地铁票价答疑"]]


def test_a_feed_that_brings_back_its_archive_floods_no_one(world):
    entries = [{"title": title, "link": f"https://blog.example/{title}"} for title in many(3)]
    world.feed(entries[0])
    world.run()
    world.feed(*entries[:2], entries[2] | {"pubDate": LONG_AGO})
    world.run()
    world.channel["watch"].append("地铁")
    world.run()
    assert shown(world) == [many(1), many(2)[1:]]
    assert world.outcomes(many(3)[2]) == ["expired"]


def test_an_entry_that_was_too_old_is_shown_once_a_list_has_its_title(world):
    entry = {"title": RATES, "link": "https://blog.example/1", "pubDate": LONG_AGO}
    world.feed(entry, max_age_hours=24)
    world.run()
    world.feed(entry, {"title": FILLERS[0], "link": "https://blog.example/2"})
    world.run()
    assert world.outcomes(RATES) == ["expired"]
    world.hot_list(RATES)
    world.run()
    world.run()
    assert shown(world) == [[RATES]]


@pytest.mark.usefixtures("on_each_store")
def test_hits_that_wait_outlast_a_damaged_queue(world):
    world.channel["quiet_hours"] = "19:00-21:00"
    world.hot_list(RATES, ROCKET)
    world.run()
    world.runner().services.store.commit([Delete("queue:main"), Put("queue:main", "{", 99_999)])
    world.run()
    world.run(hours_later=2)
    assert shown(world) == [[RATES, ROCKET]]


@pytest.mark.parametrize("change", [{"watch": ["星槎"]}, {"exclude": ["利率"]}])
@pytest.mark.parametrize("is_quiet", [True, False])
def test_a_hit_that_waits_ends_with_its_word_and_returns_with_it(world, change, is_quiet):
    world.channel |= {"quiet_hours": "19:00-21:00"} if is_quiet else {"chat": "@nowhere"}
    world.hot_list(RATES, ROCKET)
    world.run()
    world.channel |= {"chat": CHANNEL, **change}
    world.run(hours_later=2)
    assert shown(world) == [[ROCKET]]
    world.channel |= {"watch": ["望舒银行", "星槎"], "exclude": []}
    world.run()
    assert shown(world) == [[ROCKET], [RATES]]
    assert world.outcomes(RATES) == ["held", "filtered", "watched"]


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("damaged", ["work:main:watch:", "watched:"])
def test_a_damaged_record_stops_no_pass_and_repeats_no_title(world, damaged):
    world.hot_list(ROCKET)
    world.run()
    world.channel["quiet_hours"] = "19:00-21:00"
    world.hot_list(ROCKET, RATES)
    world.run()
    store = world.runner().services.store
    store.commit([Put(e.key, "{", 99_999) for e in store.entries() if e.key.startswith(damaged)])
    world.hot_list(ROCKET, RATES, OUTAGE)
    assert "unreadable" in world.run(hours_later=2).error
    assert world.run().status == "succeeded"
    assert shown(world) == [[ROCKET], [RATES, OUTAGE] if damaged == "watched:" else [OUTAGE]]
    assert unfinished_work(store, "main") == []


def test_only_the_channels_sources_count_and_exclude_holds(world):
    world.channel |= {"sources": ["weibo"], "exclude": ["网友称"]}
    world.hot_list(RATES, OUTAGE)
    world.hot_list(ROCKET, name="other")
    world.run()
    assert shown(world) == [[RATES]]


def test_a_file_names_groups_and_those_over_a_limit_wait(world):
    watch_file(world, "\ufeff[银行]\r\n望舒\r\n+网点\r\n!第0家\r\n@2\r\n\r\n/星.卫星/ => 航天\r\n")
    world.hot_list(RATES, *many(4), ROCKET)
    for _ in range(3):
        world.run()
    assert shown(world) == [[*many(3)[1:], ROCKET], many(4)[3:]]
    assert world.telegram.headlines() == ["👀 银行 · 航天 · 3 条", "👀 银行 · 1 条"]
    assert "<b>望舒</b>银行第1家<b>网点</b>" in world.telegram.posts[0].form["text"]
    assert world.outcomes(many(4)[3]) == ["held", "watched"]


def test_a_quiet_night_ends_in_one_message(world):
    world.channel["quiet_hours"] = "19:00-09:00"
    for title in (RATES, ROCKET, OUTAGE):
        world.hot_list(title)
        world.run(hours_later=4)
    assert shown(world) == []
    world.run(hours_later=2)
    assert shown(world) == [[RATES, OUTAGE, ROCKET]]
    assert world.outcomes(RATES) == ["held", "watched"]


def test_a_long_message_is_split_between_titles_and_a_failure_repeats_none(world):
    world.hot_list(*many(100))
    world.telegram.faults = [None, refusal(403, "Forbidden: bot was kicked from the channel chat")]
    world.run()
    assert watched(world) == shown(world)[0] != many(100)
    world.run()
    assert [*chain(*shown(world))] == watched(world) == many(100)
    assert len(shown(world)) == 3


def test_a_title_that_the_chat_refuses_costs_no_other(world):
    def moderate(call):
        is_refused = "第5家" in call.form.get("text", "") and call.form["chat_id"] == CHANNEL
        return refusal(400, "Bad Request: no") if is_refused else world.telegram.handle(call)

    world.telegram.intercept = moderate
    world.hot_list(*many(16))
    world.run()
    assert [*chain(*shown(world))] == [title for title in many(16) if "第5家" not in title]
    assert len(shown(world)) == 4
    world.run()
    world.run()
    assert world.outcomes(many(6)[5])[-1] == "failed"


def test_a_chat_that_refuses_all_gets_few_messages_once_it_is_mended(world):
    world.hot_list(*many(32))
    world.telegram.barred[CHANNEL] = "something new"
    for _ in range(5):
        world.run()
    world.telegram.barred.clear()
    world.run()
    assert sorted([*chain(*shown(world))]) == sorted(many(32))
    assert len(shown(world)) <= 6


@pytest.mark.parametrize("arrives", [True, False])
def test_a_doubted_message_is_looked_for(world, arrives):
    world.hot_list(ROCKET)
    world.run()
    world.telegram.faults = [lambda call: (arrives and world.telegram.handle(call), HANG_UP)[1]]
    world.hot_list(RATES, OUTAGE)
    world.run()
    world.run()
    assert shown(world) == [[ROCKET], [RATES, OUTAGE]]
    assert watched(world) == [ROCKET, RATES, OUTAGE]


def test_a_title_that_is_posted_in_full_names_its_word_and_is_not_listed(world):
    world.channel |= {"watch_only": False, "max_per_day": 1, "max_first_pass": 1}
    world.hot_list(RATES, f"{RATES} 即日生效", ROCKET)
    world.run()
    _, post = world.telegram.posts
    assert shown(world) == [[*({RATES, f"{RATES} 即日生效"} - {post.headline}), ROCKET]]
    assert "👀 关注词：望舒银行" in post.text
    assert world.outcomes(post.headline)[-1] == "posted"
    assert post.headline not in watched(world)
    assert unfinished_work(world.runner().services.store, "main") == []


def test_the_hit_of_a_post_that_fails_is_shown_after_all(world):
    world.channel["watch_only"] = False
    world.telegram.faults = [refusal(400, "Bad Request: message is too long")] * 3
    world.hot_list(RATES)
    for _ in range(4):
        world.run()
    assert shown(world) == [[RATES]]


def test_hits_spend_no_budget(world):
    world.channel |= {"watch_only": False, "max_per_pass": 1, "max_per_day": 2, "include": ["地铁"]}
    world.hot_list(*many(5))
    world.run()
    world.hot_list(FILLERS[0], ROCKET)
    world.run()
    assert world.telegram.headlines()[-1] == FILLERS[0]


def test_watch_only_sends_no_digest_ends_waiting_posts_and_may_be_silent(world):
    world.channel |= {"watch_only": False, "max_per_pass": 0}
    world.hot_list(*FILLERS)
    world.run()
    world.channel |= {"watch_only": True, "max_per_pass": 5}
    world.settings["digests"] = [{"at": "21:00"}]
    for number in range(4):
        world.hot_list(*FILLERS, f"第{number}天")
        world.run(hours_later=10)
    assert world.telegram.posts_in(CHANNEL) == world.telegram.posts_in(OPERATOR) == []
    assert world.outcomes(FILLERS[0])[-1] == "filtered"


def test_a_renamed_channel_neither_repeats_nor_loses_a_hit(world):
    world.hot_list(RATES)
    world.run()
    world.hot_list(RATES, ROCKET)
    world.telegram.kicked_from.add(CHANNEL)
    world.run()
    world.telegram.kicked_from.clear()
    world.channel["name"] = "team"
    world.run()
    assert shown(world) == [[RATES], [ROCKET]]


def test_hits_that_could_not_be_sent_in_time_end_with_a_reason(world):
    world.telegram.kicked_from.add(CHANNEL)
    world.hot_list(RATES)
    world.run()
    world.run(hours_later=13)
    assert world.outcomes(RATES) == ["held", "expired"]


def test_a_title_that_outlasts_a_long_outage_is_shown(world):
    world.telegram.kicked_from.add(CHANNEL)
    world.hot_list(RATES, ROCKET)
    world.run()
    world.telegram.kicked_from.clear()
    world.hot_list(RATES)
    for hours in (13, 0, 0):
        world.run(hours_later=hours)
    assert shown(world) == [[RATES]]
    assert world.outcomes(ROCKET) == ["held", "expired"]


def test_a_dry_run_shows_the_message_and_uses_nothing_up(world):
    world.hot_list(RATES, ROCKET)
    [post] = world.run(dry_run=True).outputs["posts"]
    assert RATES in post["text"]
    assert world.telegram.posts == []
    world.run()
    assert shown(world) == [[RATES, ROCKET]]


def test_a_slow_pattern_is_named_and_the_words_still_work(world):
    world.channel["watch"] = ["星槎", "/(a|aa)+$/"]
    world.hot_list("a" * 60 + "!", ROCKET)
    assert "watches of channel main" in world.run().error
    assert shown(world) == [[ROCKET]]


def test_replay_and_why_tell_of_each_title(world):
    line = {"at": "2030-03-04T08:00+08:00", "source": "one", "items": [{"title": RATES}]}
    (file := world.folder / "day.jsonl").write_text(json.dumps(line), encoding="utf-8")
    [decision] = map(json.loads, world.cli("replay", file, "--json").stdout.splitlines())
    assert (decision["outcome"], decision["reason_code"]) == ("watched", "watch")
    assert "watched" in world.cli("replay", file).stdout
    world.hot_list(FILLERS[0], RATES, top=1)
    world.run()
    assert "it has the watched word 望舒银行" in world.cli("why", RATES).stdout


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ("watch_only = true", "watch_only: it would send nothing"),
        ("watch_file = 'none.txt'", "watch_file: .*cannot be read"),
        ("watch_file = 'bare.txt'", "watch_file: .*no words to watch"),
        ("watch = ['/(/']", "watch: .*not a valid pattern"),
    ],
)
def test_a_watch_that_cannot_work_is_named(tmp_path, keys, named):
    (tmp_path / "bare.txt").write_text("!广告", encoding="utf-8")
    (file := tmp_path / "watch.toml").write_text(f"[[channels]]\n{keys}", encoding="utf-8")
    with pytest.raises(ConfigError, match=named):
        load_settings(file, {})


def test_a_new_title_goes_before_those_that_wait_behind_a_limit(world):
    watch_file(world, "望舒银行\n@1")
    first, waiting, new = many(3)
    world.hot_list(first, waiting)
    world.run()
    world.hot_list(first, waiting, new)
    world.run(hours_later=1)
    world.run(hours_later=1)
    assert watched(world) == [first, new, waiting]
