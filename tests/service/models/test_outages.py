"""The breaker, the cap and the ledger, over whole passes."""

from itertools import count

import pytest

from service.store.usage import read_calls
from tests.world.models import API_KEY, MODEL, Models, gemini_limit
from tests.world.server import Answer
from tests.world.telegram import CHANNEL, OPERATOR

TITLES = ["青岚地铁开通", "澄川发生地震", "星槎卫星升空", "望舒银行降息", "南浦港口复航"]


def completion(content):
    return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}


def refusal(status, code, message):
    return Answer({"error": {"code": code, "message": message}}, status)


@pytest.fixture
def first(world):
    """A hosted model that comes before the world's own."""
    with Models() as server:
        model = {"kind": "openai", "url": f"{server.url}/v1", "name": MODEL, "api_key": API_KEY}
        world.settings["models"].insert(0, model | {"tier": "heavy"})
        yield server


@pytest.fixture
def next_story(world):
    numbers = count()

    def run(hours_later=0):
        world.hot_list(TITLES[next(numbers)])
        return world.run(hours_later)

    return run


def was_written(post):
    return "为何重要" in post.text


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize(
    "fault",
    [
        completion("Model writer is no longer available"),
        {"error": {"code": 402, "message": "Insufficient credits"}},
        Answer({"error": {"message": "无可用渠道"}}, 503),
    ],
)
def test_a_dead_model_is_left_at_once_rested_and_tried_again(world, first, next_story, fault):
    first.fault = fault
    next_story()
    assert "is resting" in next_story(0.1).error
    assert len(first.calls) == 1
    first.fault = None
    assert (next_story(1).status, len(first.calls)) == ("succeeded", 2)
    assert all(map(was_written, world.telegram.posts))


def test_a_busy_model_rests_after_its_second_failed_request(first, next_story):
    first.fault = Answer("busy", 429)
    assert [next_story() and len(first.calls) for _ in range(3)] == [2, 4, 4]


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (refusal(400, "Arrearage", "make sure your account is in good standing."), "top up"),
        (refusal(403, "AllocationQuota.FreeTierOnly", "It has been exhausted."), "top up"),
        (refusal(429, "1113", "余额不足或无可用资源包,请充值。"), "top up"),
        (refusal(400, 400, "API key not valid. " + "Pass a valid one. " * 40), "`api_key`"),
        (refusal(400, 400, "User location is not supported for the API use."), "`proxy`"),
        (gemini_limit("PerDay"), "the day's quota"),
        (gemini_limit("PerMinute", limit=0), "the day's quota"),
    ],
)
def test_a_dead_account_rests_at_once_with_its_fix(first, next_story, fault, fix):
    first.fault = fault
    assert fix in next_story().error
    assert fix in next_story(0.1).error
    assert len(first.calls) == 1


def test_a_limit_whose_end_the_host_names_never_rests_the_model(world, first, next_story):
    first.fault = gemini_limit("PerMinute")
    assert [next_story() and len(first.calls) for _ in range(4)] == [1, 2, 3, 4]
    assert all(map(was_written, world.telegram.posts_in(CHANNEL)))


def test_a_quota_is_taken_for_a_rate_limit_until_it_lasts(world, first, next_story):
    first.fault = quota = refusal(429, "insufficient_quota", "You exceeded your current quota")
    world.hot_list("东屿大桥通车", "北麓机场扩建", "西塘水库放水")
    world.run()
    first.fault = None
    assert next_story(0.1).status == "succeeded"
    first.fault = quota
    assert ["is resting" in next_story(0.1).error for _ in range(3)] == [False, False, True]


def test_a_refusal_in_unknown_words_rests_the_model_once_it_meets_every_story(first, next_story):
    first.fault = refusal(403, "E77", "Talk to your account manager.")
    assert [next_story() and len(first.calls) for _ in range(5)] == [1, 2, 3, 4, 4]


@pytest.mark.parametrize(
    "fault",
    [
        {"error": {"code": "invalid_content", "message": "输入内容不合规"}},
        {"choices": None, "base_resp": {"status_code": 1026, "status_msg": "input new_sensitive"}},
        Answer("根据相关法律法规，无法提供答案", 500),
        Answer({"error": "cannot write about 小区欠费停电"}, 400),
    ],
)
def test_one_headline_that_is_refused_for_its_label_and_its_brief_rests_nothing(
    world, first, next_story, fault
):
    world.settings["models"][0]["tier"], world.channel["interests"] = "both", "power cuts"
    first.fault = fault
    world.hot_list("小区欠费停电")
    world.run()
    first.fault = None
    assert next_story(0.1).status == "succeeded"


@pytest.mark.parametrize(
    "words",
    [
        "the free tier allows only 3 requests per minute. Try again in 1s",
        "20 requests per minute. Add credits to unlock 1000 requests per day",
    ],
)
def test_a_minutes_limit_is_no_dead_account_whatever_it_advertises(first, next_story, words):
    first.fault = refusal(429, 429, words)
    next_story()
    first.fault = None
    assert next_story(0.1).status == "succeeded"


@pytest.mark.parametrize("wait", ["10m", "300h"])
def test_a_long_wait_is_a_rest(first, next_story, wait):
    first.fault = refusal(429, 429, f"Try again in {wait}")
    assert [next_story(0.1) and len(first.calls) for _ in range(2)] == [1, 1]


def test_the_only_model_is_tried_even_while_it_rests(world, next_story):
    world.models.fault = Answer({"error": "model 'writer' not found"}, 404)
    next_story()
    world.models.fault = None
    assert next_story().status == "succeeded"


@pytest.mark.parametrize(
    "fault",
    [
        Answer({"error": {"message": "Content Exists Risk"}}, 400),
        Answer({"error": {"code": "data_inspection_failed"}}, 400),
        Answer({"error": {"message": "Your input was flagged"}}, 403),
        completion("As a language model, I cannot help; that is not available to me."),
        Answer("Forbidden", 403),
        Answer({"error": {"code": "sensitive_words_detected"}}, 500),
        {"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]},
        {"choices": [{"message": {"content": ""}, "finish_reason": "sensitive"}]},
        {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]},
        completion("抱歉，我无法回答这个问题。"),
    ],
)
def test_a_refusal_affects_only_its_request(world, first, next_story, fault):
    first.fault = fault
    assert [next_story() and len(first.calls) for _ in range(3)] == [1, 2, 3]
    assert all(map(was_written, world.telegram.posts))


def test_one_refused_title_does_not_sink_its_batch(world):
    def moderate(call):
        refusal = Answer({"error": "Content Exists Risk"}, 400)
        return refusal if "敏行".encode() in call.body else world.models.handle(call)

    world.use_light_model(lambda entry: "entertainment")
    world.models.fault = moderate
    del world.channel["categories"]
    world.hot_list("A good look", "敏行 weekend notes", "Seen from behind")
    world.run()
    assert world.telegram.headlines() == ["敏行 weekend notes"]


def test_each_tier_has_its_own_chain(world, first):
    world.settings["models"][1]["tier"] = "light"
    del world.channel["categories"]
    world.hot_list("A new look")
    calls = world.run().outputs["calls"]
    assert [call["task"] for call in calls] == ["categories", "brief"]
    assert (len(world.models.calls), len(first.calls)) == (1, 1)


def test_past_the_days_cap_posts_are_quoted_with_one_alert(world, next_story):
    world.settings["max_tokens_per_day"] = 100
    for hours_later in (0, 1, 1, 3):
        next_story(hours_later)
    assert list(map(was_written, world.telegram.posts_in(CHANNEL))) == [True, False, False, True]
    [alert] = world.telegram.posts_in(OPERATOR)
    assert "max_tokens_per_day" in alert.text


def test_the_ledger_has_every_call(world, first, next_story):
    first.write = lambda data: "Sorry."
    next_story()
    wasted, used = read_calls(world.runner().services.store)
    assert (wasted.tokens, used.tokens, used.error, used.model) == (120, 120, None, MODEL)
    assert "invalid answer" in wasted.error
    assert (used.event, len(used.prompt)) == (world.decisions()[0].event, 12)
    assert (
        f"120 tokens, {used.seconds:.1f} s, prompt {used.prompt}" in world.cli("why", "青岚").stdout
    )
