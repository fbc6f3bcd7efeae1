"""What a host has refused or needed is remembered from pass to pass."""

import pytest

from tests.world.models import API_KEY, MODEL
from tests.world.server import Answer
from tests.world.telegram import CHANNEL


@pytest.fixture
def hosted(world):
    url = f"{world.models.url}/v1"
    world.settings["models"][0] |= {"kind": "openai", "url": url, "api_key": API_KEY}
    return world.settings["models"][0]


def calls_for_two_stories(world):
    """How many requests each pass made. Both stories must get their brief."""
    counts = []
    for title in ("青岚地铁开通", "澄川发生地震"):
        world.hot_list(title)
        assert world.run(1).status == "succeeded"
        counts.append(len(world.models.calls) - sum(counts))
    texts = [post.text for post in world.telegram.posts_in(CHANNEL)]
    assert [("为何重要" in text, "草稿" in text) for text in texts] == [(True, False)] * 2
    return counts


def refuse(world, is_refused, message):
    refusal = Answer({"error": {"message": message}}, 400)
    world.models.fault = lambda call: (
        refusal if is_refused(call.json) else world.models.handle(call)
    )


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_a_model_that_reasons_needs_no_setting(request, world, kind):
    if kind == "openai":
        request.getfixturevalue("hosted")
    world.models.reasoning_tokens = 3000
    assert calls_for_two_stories(world) == [2, 1]


def test_a_model_that_reasons_gives_labels_and_its_wasted_tokens_count(world, hosted):
    world.models.reasoning_tokens = 3000
    world.use_light_model(lambda entry: "entertainment")
    del world.channel["categories"]
    world.hot_list("青岚 新气象")
    report = world.run()
    assert world.outcomes("青岚 新气象") == ["filtered"]
    assert report.tokens == 100 + world.models.calls[0].json["max_tokens"] + 3120


@pytest.mark.parametrize(
    "cut",
    [
        {"choices": [{"message": {"content": None}, "finish_reason": "length"}]},
        {"choices": [{"message": {"content": "<think>Let me see"}, "finish_reason": "length"}]},
        {"choices": [{"message": {"content": ""}}], "usage": {"completion_tokens": 1000}},
        Answer({"error": "max_tokens or model output limit was reached"}, 400),
        {
            "choices": [{"message": {"content": '{"summary": "据'}, "finish_reason": "length"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 1100},
        },
    ],
)
def test_reasoning_is_recognised_however_the_host_reports_it(world, hosted, cut):
    world.models.fault = lambda call: (
        cut if call.json["max_tokens"] < 2000 else world.models.handle(call)
    )
    assert calls_for_two_stories(world) == [2, 1]


def test_a_cap_that_the_user_set_is_not_raised(world, hosted):
    hosted["extra_body"] = {"max_tokens": 500}
    world.models.reasoning_tokens = 3000
    world.hot_list("青岚地铁开通")
    assert "cut off" in world.run().error
    assert [call.json["max_tokens"] for call in world.models.calls] == [500]


@pytest.mark.parametrize(
    ("is_refused", "message"),
    [
        (lambda body: "response_format" in body, "Json mode is not supported for this model."),
        (lambda body: "temperature" in body, "invalid temperature: only 1 is allowed"),
        (lambda body: "max_tokens" in body, "Use 'max_completion_tokens' instead."),
        (
            lambda body: body.get("enable_thinking", True),
            "parameter.enable_thinking must be set to false for non-streaming calls",
        ),
        (lambda body: body["max_tokens"] > 800, "Range of max_tokens should be [1, 800]"),
    ],
)
def test_a_refused_field_is_refused_only_once(world, hosted, is_refused, message):
    refuse(world, is_refused, message)
    assert calls_for_two_stories(world) == [2, 1]


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens参数非法：限制数值范围[1,4095]",
        "max_tokens is too large",
        "This model's maximum context length is 4096 tokens, and 600 are in the messages",
    ],
)
def test_room_to_reason_is_fitted_to_the_hosts_ceiling(world, hosted, message):
    world.models.reasoning_tokens = 3000
    refuse(world, lambda body: body["max_tokens"] > 4095, message)
    assert calls_for_two_stories(world) == [3, 1]


@pytest.mark.parametrize(
    "refusal",
    [
        Answer({"error": {"code": "1210", "message": "max_tokens 参数非法"}}, 400),
        Answer({"error": "Use fewer max_tokens: you can only afford 4000"}, 402),
    ],
)
def test_a_refusal_of_the_room_is_neither_a_dead_account_nor_a_tiny_cap(world, hosted, refusal):
    world.models.reasoning_tokens = 3000
    world.models.fault = lambda call: (
        refusal if call.json["max_tokens"] > 4000 else world.models.handle(call)
    )
    assert calls_for_two_stories(world) == [3, 1]


def test_a_model_that_cannot_think_is_not_told_to(world):
    world.settings["models"][0]["think"] = True
    refuse(world, lambda body: body.get("think"), f'"{MODEL}" does not support thinking')
    assert calls_for_two_stories(world) == [2, 1]


def test_a_change_that_did_not_help_is_not_remembered(world, hosted):
    world.models.fault = Answer({"error": "No stories about the temperature, please"}, 400)
    world.hot_list("青岚气温创新高")
    world.run()
    world.models.fault = None
    world.hot_list("澄川发生地震")
    world.run(1)
    assert "temperature" in world.models.calls[-1].json


def test_a_model_that_reasons_too_slowly_for_labels_still_writes(world, hosted):
    def slow_labels(call):
        is_slow = b"entries" in call.body and call.json["max_tokens"] > 3000
        return Answer(world.models.drip()) if is_slow else world.models.handle(call)

    world.settings["pass_seconds"] = 10
    world.use_light_model(lambda entry: "unsure")
    world.models.reasoning_tokens, world.models.fault = 3000, slow_labels
    del world.channel["categories"]
    world.hot_list(*(chr(0x4E00 + 97 * n) + chr(0x6000 + 89 * n) for n in range(30)), top=30)
    world.run()
    assert ["为何重要" in post.text for post in world.telegram.posts_in(CHANNEL)] == [True] * 3
