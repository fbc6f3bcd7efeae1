"""A model's pace is learned, and spent on briefs first."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest

from prompts.labels import news_prompt
from prompts.wording import Wording
from service.common.timing import OutOfTime
from service.config.settings import DAY_SECONDS, Settings
from service.models import pace
from service.models.model import load_models
from service.models.slots import Slots
from service.store.usage import Timing
from tests.service.models.slow import Slow, has_brief, with_evidence
from tests.service.models.test_gateway import PROMPT, a_pass, model, within
from tests.world.server import Answer
from tests.world.telegram import CHANNEL, OPERATOR

TITLES = ["青岚地铁开通", "澄川发生地震", "星槎卫星升空", "望舒银行降息", "南浦港口复航"]
LABELS = news_prompt(TITLES, Wording("zh"))


@pytest.fixture
def next_story(world):
    """Each has a light task, for the channel's interests."""
    numbers = count()
    world.use_light_model(lambda entry: "yes")
    world.channel["interests"] = "transport"
    with_evidence(world)

    def run(hours_later=1):
        world.hot_list(TITLES[next(numbers)])
        return world.run(hours_later)

    return run


def tasks(report):
    return [call["task"] for call in report.outputs["calls"]]


def remember(store, settings, now, **seconds):
    [known] = load_models(store, settings.models)
    timings = {kind: Timing(seconds=(taken,), at=now - 1) for kind, taken in seconds.items()}
    store.commit([known.saving_pace(timings)])


def known_to_take(world, **seconds):
    services = world.runner().services
    remember(services.store, services.settings, world.now, **seconds)


def a_pass_knowing(*chain, **seconds):
    run = a_pass(*chain)
    remember(run.store, Settings(models=chain[:1]), run.now, **seconds)
    return run


def test_a_slow_model_writes_every_brief_from_the_first_pass(world, next_story):
    world.settings["pass_seconds"] = 8
    slow = Slow(world.models, 1.8)
    reports = [next_story(2) for _ in range(4)]
    assert list(map(tasks, reports)) == [["interests", "brief"]] + [["brief"]] * 3
    assert {report.status for report in reports} == {"succeeded"}
    assert "no time for some labels" in reports[-1].outputs["warnings"][-1]
    assert list(map(has_brief, world.telegram.posts)) == [True] * 4
    slow.wait_until_idle()


def test_a_brief_that_times_out_in_the_hosts_queue_waits_for_the_next_pass(world, next_story):
    world.settings["models"][0] |= {"tier": "heavy", "concurrency": 10, "timeout_seconds": 1.9}
    slow = Slow(world.models, 1)
    world.hot_list(*TITLES[:2])
    assert world.run().outputs["posted"] == 1
    slow.wait_until_idle()
    assert world.run(1).status == "succeeded"
    assert list(map(has_brief, world.telegram.posts)) == [True] * 2


@pytest.mark.usefixtures("on_each_store")
def test_a_model_that_became_fast_gets_light_tasks_again(world, next_story):
    Slow(world.models, 0)
    known_to_take(world, brief=40, light=45)
    assert ["interests" in tasks(next_story()) for _ in range(2)] == [False, True]


def test_light_tasks_are_tried_again_after_a_day(world, next_story):
    Slow(world.models, 0)
    known_to_take(world, brief=40, light=45)
    assert tasks(next_story(25)) == ["interests", "brief"]


def test_a_pace_that_allows_no_brief_costs_only_one_pass(world, next_story):
    Slow(world.models, 0)
    known_to_take(world, brief=500, light=500)
    assert [tasks(next_story()) for _ in range(2)] == [[], ["brief", "brief"]]
    assert list(map(has_brief, world.telegram.posts)) == [True] * 2


@pytest.mark.parametrize("tier", ["both", "light"])
def test_a_model_that_hangs_rests_and_alerts(world, next_story, tier):
    world.settings["pass_seconds"], world.settings["models"][0]["tier"] = 3, tier
    world.models.fault = lambda call: Answer(world.models.drip())
    for _ in range(4):
        next_story(2)
    services = world.runner().services
    [hung] = load_models(services.store, services.settings.models)
    assert hung.outage.rests_until > world.now
    assert "model writer" in world.telegram.posts_in(OPERATOR)[0].text
    assert world.telegram.posts_in(CHANNEL)


@pytest.mark.parametrize(("brief_seconds", "is_suspect"), [(0.01, True), (40, False)])
def test_silence_on_labels_is_suspect_only_if_briefs_are_quicker(models, brief_seconds, is_suspect):
    models.fault = lambda call: Answer(models.drip())
    run = a_pass_knowing(model(models, "ollama"), brief=brief_seconds)
    for _ in range(3):
        with pytest.raises(OutOfTime):
            run.models.ask(LABELS, within(0.5))
    assert (len(run.models.calls), run.log.problems) == (1, [])
    assert bool(run.models.checks) == is_suspect


@pytest.mark.parametrize("task", ["brief", "repair", "review", "section"])
def test_a_call_that_cannot_end_in_time_is_not_started(models, task):
    run = a_pass_knowing(model(models, "ollama"), brief=40)
    with pytest.raises(OutOfTime):
        run.models.ask(replace(PROMPT, task=task), within(30))
    assert (models.calls, run.log.problems, run.models.checks) == ([], [], {})
    assert run.models.ask(replace(PROMPT, task=task), within(60))


def test_what_one_model_has_no_time_for_goes_to_the_next(models):
    run = a_pass_knowing(model(models, "ollama"), model(models, "openai"), brief=40)
    assert run.models.ask(PROMPT, within(60))
    assert [call.path for call in models.calls] == ["/v1/chat/completions"]


def test_labels_that_fit_their_share_are_not_asked_at_the_cost_of_a_brief(models):
    run = a_pass_knowing(model(models, "ollama"), brief=21, light=10)
    with pytest.raises(OutOfTime):
        run.models.ask(LABELS, within(22))
    run = a_pass_knowing(model(models, "ollama"), brief=12, light=10)
    assert run.models.ask(LABELS, within(22))


@pytest.mark.parametrize(
    ("brief", "slots", "spare"), [(2, 1, 90), (20, 1, 0), (20, 10, 80), (40, 1, 20)]
)
def test_labels_get_what_briefs_and_search_leave(brief, slots, spare):
    known = pace.after_answer({}, "brief", brief, 0)
    assert pace.spare_seconds(known, slots, 115, Settings(), 0) == spare


def test_one_slow_answer_changes_nothing_but_two_do_until_one_is_quick():
    known, expected = {}, []
    for now, seconds in enumerate((5, 80, 40, 41, 3)):
        known = pace.after_answer(known, "brief", seconds, now)
        expected.append(pace.expected(known, "brief", now))
    assert expected == [5, 5, 40, 40, 3]
    assert pace.expected(known, "brief", 2 * DAY_SECONDS) == 0


def test_first_drafts_go_in_order_and_before_optional_calls():
    slots, order = Slots(1), []

    def take(task):
        with slots.turn(within(60), is_optional=task == "repair"):
            order.append(task)

    with ThreadPoolExecutor(3) as pool, slots.turn(within(60), is_optional=False):
        for waiting, task in enumerate(("repair", "first", "second"), 1):
            pool.submit(take, task)
            while len(slots._waiting) < waiting:
                time.sleep(0.01)
    assert order == ["first", "second", "repair"]
