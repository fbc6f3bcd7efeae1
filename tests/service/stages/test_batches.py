"""With `batch`, a pass's posts share a message, and each keeps its own record."""

from itertools import chain

import pytest

from service.operator.actions import OperatorAction, submit
from service.stages.deliver.send_log import SendLog
from service.store.protocol import Delete
from tests.service.stages.test_gateway_outages import crash_at
from tests.world.server import HANG_UP, Answer
from tests.world.telegram import CHANNEL, refusal

FIRST = "沿海三县海堤加固工程完工"
TITLES = ["青岚市地铁5号线开通", "澄川县发生4.8级地震", "星槎卫星升空", "望舒银行降息"]
SLIDE = "云岭县山体滑坡已致{}人遇难"
KICKED = refusal(403, "Forbidden: bot was kicked from the channel chat")


@pytest.fixture(autouse=True)
def _after_a_first_post(world, request):
    if "on_each_store" in request.fixturenames:
        request.getfixturevalue("on_each_store")
    world.settings |= {"search": [], "models": []}
    world.channel["batch"] = True
    world.hot_list(FIRST)
    world.run()
    world.hot_list(*TITLES)


def told(world):
    """The headlines in each message but the first."""
    texts = [post.text for post in world.telegram.posts_in(CHANNEL)[1:]]
    return [[post.partition("\n")[0] for post in t.split("\n\n──────────\n\n")] for t in texts]


def posted(world):
    return [decision.title for decision in world.decisions() if decision.outcome == "posted"][1:]


def use_webhook(world, *answers):
    answers = list(answers)
    url = world.sites.serve("/hook", lambda call: answers.pop(0) if answers else "")
    del world.channel["chat"]
    world.channel |= {"kind": "webhook", "url": url}
    return lambda: [call.json for call in world.sites.calls if call.path == "/hook"]


@pytest.mark.usefixtures("on_each_store")
def test_each_post_has_its_outcome_and_counts_towards_the_budget(world):
    world.channel["max_per_pass"] = 3
    assert world.run().outputs["posted"] == 3
    assert told(world) == [posted(world)] == [TITLES[:3]]
    world.channel["max_per_day"] = 4
    world.run()
    assert "max_per_day" in world.decisions(TITLES[3])[-1].reason


def test_posts_that_do_not_fit_take_more_messages_and_a_failure_repeats_none(world):
    world.channel["max_per_pass"] = 9
    names = "alpha bravo charlie delta echo foxtrot golf hotel".split()
    titles = [" ".join(f"{name}{n}" for n in range(25)) for name in names]
    entries = (
        {"title": t, "link": f"https://b.example/{n}", "description": f"{n} {'文' * 280}。"}
        for n, t in zip(names, titles, strict=True)
    )
    world.hot_list(FIRST)
    world.feed({"title": "Hello"})
    world.channel["max_first_pass"] = 0
    world.run()
    world.feed(*entries)
    world.settings["sources"][-1]["label"] = "站" * 300
    world.telegram.faults = [None, KICKED]
    world.run()
    assert 1 < len(posted(world)) < len(titles)
    world.run()
    assert sorted([*chain(*told(world))]) == sorted(posted(world)) == titles


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("arrives", [True, False])
def test_a_batch_that_a_crash_left_in_doubt_is_looked_for(world, monkeypatch, arrives):
    world.telegram.faults = [None if arrives else HANG_UP]
    with monkeypatch.context() as patch:
        crash_at(patch, SendLog, "arrived" if arrives else "doubted")
        world.run()
    world.hot_list(*TITLES[::-1], name="other")  # its footers must wait, or it is not found
    world.run()
    assert told(world) == [posted(world)] == [TITLES]


def test_every_post_of_a_batch_that_may_be_lost_is_told(world):
    world.settings["alerts"] = {"url": world.sites.serve("/alerts", "ok")}
    world.telegram.faults = [HANG_UP]
    world.run()
    alerts = "".join(str(call.json) for call in world.sites.calls if call.path == "/alerts")
    assert all(title in alerts and world.outcomes(title) == ["unknown"] for title in TITLES)


def test_a_webhook_gets_a_doubted_batch_again_under_its_id_and_without_newcomers(world):
    bodies = use_webhook(world, HANG_UP, Answer("", 503))
    world.run()
    world.hot_list(SLIDE.format(3), *TITLES)
    world.channel["max_per_pass"] = 9
    world.run()
    batches = [body for body in bodies() if body["type"] == "batch"]
    assert batches == [batches[0]] * 3
    assert [post["data"]["headline"] for post in batches[0]["data"]["posts"]] == TITLES
    assert batches[0]["data"]["headline"] == f"{TITLES[0]}（等 4 条）"
    assert sorted(posted(world)) == sorted([SLIDE.format(3), *TITLES])


def test_posts_that_waited_join_the_next_batch_without_the_dismissed(world):
    world.telegram.faults = [KICKED]
    world.hot_list(*TITLES[:3])
    world.run()
    event = world.decisions(TITLES[0])[0].event
    submit(world.runner().services, OperatorAction(action="dismiss", event=event, channel="main"))
    world.hot_list(*TITLES)
    world.run()
    assert told(world) == [TITLES[1:]]


def test_a_refused_post_costs_no_other(world):
    def moderate(call):
        is_refused = TITLES[0] in call.form.get("text", "") and call.form["chat_id"] == CHANNEL
        return refusal(400, "Bad Request: no") if is_refused else world.telegram.handle(call)

    world.telegram.intercept = moderate
    world.run()
    assert told(world) == [TITLES[1:2], TITLES[2:]]
    assert world.outcomes(TITLES[0]) == ["held"]


def test_an_edit_of_one_footer_keeps_the_other_posts(world):
    world.run()
    world.hot_list(TITLES[2], name="other", label="乙榜")
    world.run()
    assert told(world) == [TITLES]
    assert world.telegram.posts[-1].text.count("乙榜 #1") == 1


@pytest.mark.parametrize("is_doubted", [False, True])
def test_a_batch_stays_one_through_a_flood_wait(world, monkeypatch, is_doubted):
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=1)]
    with monkeypatch.context() as patch:
        if is_doubted:
            crash_at(patch, SendLog, "arrived")
        world.run()
    world.hot_list(TITLES[2], name="other")
    world.run(hours_later=1)
    assert told(world) == [posted(world)] == [TITLES]


@pytest.mark.parametrize("lost", ["batch:", "work:"])
def test_no_edit_takes_away_a_post_whose_record_is_gone(world, lost):
    world.run()
    store = world.runner().services.store
    records = (entry for entry in store.entries() if entry.key.startswith(lost))
    store.commit([Delete(e.key) for e in records if lost == "batch:" or TITLES[0] in e.content])
    world.hot_list(TITLES[2], name="other")
    world.run()
    assert told(world) == [TITLES]


def test_a_follow_up_goes_behind_its_original_or_replies_to_its_batch(world):
    world.telegram.faults = [KICKED]
    world.hot_list(SLIDE.format(3))
    world.run()
    world.hot_list(SLIDE.format(30))
    world.run()
    world.hot_list(SLIDE.format(70))
    world.run()
    _, batch, reply = world.telegram.posts_in(CHANNEL)
    assert told(world) == [[SLIDE.format(3), SLIDE.format(30)], [SLIDE.format(70)]]
    assert f"前情：{SLIDE.format(3)}" in batch.text
    assert reply.reply_to == batch
