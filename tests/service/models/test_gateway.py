import io
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from prompts.brief import brief_prompt
from prompts.wording import Wording
from service.common.calls import HostError
from service.common.timing import Deadline, OutOfTime
from service.config.models import ModelSettings
from service.config.settings import Settings
from service.context.run import Pass
from service.context.wiring import wire
from service.models.faults import ModerationRefusal, interpreted
from service.store.memory import MemoryStore
from service.store.protocol import Claim
from tests.world.models import API_KEY, MODEL, Models, gemini_limit
from tests.world.programs import free_port
from tests.world.server import HANG_UP, Answer

FACT = "全线设22座车站。"
PROMPT = brief_prompt(["青岚市地铁5号线开通"], [{"text": FACT}], "2030-03-04", Wording("zh"))
BRIEF = json.dumps({"summary": FACT, "sources": [1]})
DRAFT = json.dumps({"summary": "a draft", "sources": [1]})

each_api = pytest.mark.parametrize("kind", ["ollama", "openai"])


def model(server, kind, **settings):
    url = server.url + ("/v1" if kind == "openai" else "")
    return ModelSettings(**{"kind": kind, "name": MODEL, "url": url, "api_key": API_KEY} | settings)


def within(seconds):
    return Deadline(time.monotonic() + seconds, threading.Event())


def a_pass(*chain):
    store, lease = MemoryStore(time.time), Claim("lease", "test", 600)
    store.commit([lease])
    return Pass(wire(Settings(models=chain), io.StringIO()), store, lease, False, threading.Event())


def ask(*chain):
    """The summary, if any, and the problems as one text."""
    run, brief = a_pass(*chain), None
    with suppress(ModerationRefusal):
        brief = run.models.ask(PROMPT, within(60))
    return brief and brief.summary, "\n".join(map(str, run.log.problems))


def refusing(models, refusals):
    """Answer 400 to a body that holds one of these parameters."""

    def fault(call):
        found = [Answer(body, 400) for name, body in refusals.items() if name in call.json]
        return found[0] if found else models.handle(call)

    return fault


def test_ollama_is_given_the_schema_a_window_and_a_limit(models):
    assert ask(model(models, "ollama", context_tokens=6000)) == (FACT, "")
    expected = {
        "messages": PROMPT.messages,
        "format": PROMPT.schema,
        "stream": False,
        "think": False,
        "truncate": False,
        "options": {"num_ctx": 6000, "num_predict": 1000, "temperature": 0.2},
    }
    assert {name: models.calls[0].json[name] for name in expected} == expected


def test_a_prompt_that_filled_ollamas_window_is_not_trusted(models):
    summary, problems = ask(model(models, "ollama", context_tokens=100))
    assert summary is None
    assert "`context_tokens`" in problems


def test_a_hosted_model_is_asked_for_json_with_the_users_extra_fields(models):
    extra = {"enable_thinking": False, "max_tokens": 4000}
    assert ask(model(models, "openai", extra_body=extra)) == (FACT, "")
    assert models.calls[0].json == extra | {
        "model": MODEL,
        "messages": PROMPT.messages,
        "response_format": {"type": "json_object"},
        "temperature": 0.2,
        "stream": False,
    }


def test_the_response_format_can_be_a_schema_or_nothing(models):
    for form in ("json_schema", "none"):
        ask(model(models, "openai", response_format=form))
    schema, nothing = (call.json for call in models.calls)
    assert schema["response_format"]["json_schema"] == {"name": "brief", "schema": PROMPT.schema}
    assert "response_format" not in nothing


@pytest.mark.parametrize(
    "refusal",
    [
        {"error": {"message": "This response_format type is unavailable now"}},
        {"code": 20024, "message": "Json mode is not supported for this model."},
    ],
)
def test_an_unsupported_response_format_is_dropped(models, refusal):
    models.fault = refusing(models, {"response_format": refusal})
    assert ask(model(models, "openai")) == (FACT, "")
    assert len(models.calls) == 2


def test_a_host_that_refuses_the_usual_parameters_still_gets_a_limit(models):
    refusals = {
        "max_tokens": {"error": {"message": "Use 'max_completion_tokens' instead."}},
        "temperature": {"error": {"message": "'temperature' does not support 0.2"}},
    }
    models.fault = refusing(models, refusals)
    assert ask(model(models, "openai")) == (FACT, "")
    assert models.calls[-1].json["max_completion_tokens"] == 1000


def test_giving_way_to_a_host_has_an_end(models):
    models.fault = Answer("bad response_format, temperature and max_completion_tokens", 400)
    assert ask(model(models, "openai"))[0] is None
    assert len(models.calls) == 4


@each_api
@pytest.mark.parametrize(
    "content",
    [
        f"<think>{DRAFT}</think>\n{BRIEF}",
        f"{DRAFT} No, better:</think>{BRIEF}",
        f"```json\n{BRIEF}\n```",
        f"<think>```json\n{DRAFT}\n```</think>Here it is:\n```\n{BRIEF}\n```\nAnything else?",
        f"<thought>a set {{1, 2}}, or {DRAFT}</thought>{BRIEF}",
        f"Here: {BRIEF}",
        f'{{"result": {BRIEF}}}',
        json.dumps(BRIEF),
        f"<|begin_of_box|>{BRIEF}<|end_of_box|>",
        f"[THINK]{DRAFT}[/THINK]{BRIEF}",
        f"◁think▷{DRAFT}◁/think▷[{BRIEF}]",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{BRIEF}",
        f'<think>{{"summary": "a draft, broken off</think>{BRIEF}',
        f"First try: {DRAFT}\nBetter: {BRIEF}",
        f'{BRIEF} (a footnote: {{"confidence": 1}})',
        f"{BRIEF}<reasoning>or {DRAFT}?</reasoning>",
    ],
)
def test_reasoning_and_fences_are_removed(models, kind, content):
    models.write = lambda data: content
    assert ask(model(models, kind)) == (FACT, "")


def test_a_brief_may_quote_a_tag_or_a_fence(models):
    summary = "The parser now drops <think>, </think> and ```json``` marks."
    models.write = lambda data: json.dumps({"summary": summary, "sources": [1]})
    assert ask(model(models, "ollama")) == (summary, "")


@each_api
@pytest.mark.parametrize(
    ("content", "finish_reason", "cause"),
    [
        (f"<think>{DRAFT}", "stop", "only reasoning"),
        (f"Well. <think>```json\n{DRAFT}\n```", "stop", "only reasoning"),
        (f"<think>{DRAFT}</think>", "stop", "empty"),
        (f"<thought>{DRAFT}</thought>Sorry.", "stop", "invalid answer"),
        (f"First try: {DRAFT} Better: {BRIEF[:-1]}", "stop", "invalid answer"),
        (f'First try: {DRAFT} Better: {{"summary": ""}}', "stop", "invalid answer"),
        pytest.param('{"a":' * 50_000, "stop", "far longer", id="endless"),
        (f"<|channel>thought\n{DRAFT}<channel|>抱歉", "stop", "invalid answer"),
        (f'<details type="reasoning">{DRAFT}</details>抱歉', "stop", "invalid answer"),
        (f'{{"thinking": {DRAFT}}}', "stop", "invalid answer"),
        (None, "stop", "empty"),
        (BRIEF, "length", "cut off"),
        ("", "content_filter", "moderation"),
        ("", "sensitive", "moderation"),
        ("Model writer is no longer available", "stop", "no longer available"),
        ("Sorry, I cannot help with that.", "stop", "invalid answer"),
    ],
)
def test_a_bad_answer_fails_at_once(models, kind, content, finish_reason, cause):
    models.write, models.finish_reason = lambda data: content, finish_reason
    summary, problems = ask(model(models, kind))
    assert summary is None
    assert cause in problems
    assert len(models.calls) == 1


def test_an_answer_that_ollama_did_not_finish_fails(models):
    models.fault = {"message": {"role": "assistant", "content": BRIEF}, "done": False}
    assert "cut off" in ask(model(models, "ollama"))[1]


@pytest.mark.parametrize("finish_reason", [None, "eos", "STOP"])
def test_a_relays_loose_bookkeeping_does_not_cost_the_answer(models, finish_reason):
    message = {"content": BRIEF, "reasoning_content": DRAFT}
    choice = {"message": message, "finish_reason": finish_reason}
    models.fault = {"choices": [choice], "usage": {"prompt_tokens": None}}
    assert ask(model(models, "openai")) == (FACT, "")


def test_an_error_inside_http_200_is_reported(models):
    models.fault = {"error": {"code": 402, "message": "Insufficient credits"}}
    assert "Insufficient credits" in ask(model(models, "openai"))[1]


@each_api
@pytest.mark.parametrize(
    ("fault", "calls"),
    [
        (Answer("<html>Welcome</html>"), 1),
        (Answer("[]"), 1),
        (Answer({"error": "out of memory", "choices": None}), 1),
        (Answer(["odd"], 400), 1),
        (Answer({"error": {"message": "Content Exists Risk"}}, 400), 1),
        (Answer({"error": "no such key"}, 401), 1),
        (Answer("A timeout occurred", 524), 2),
        (Answer({"error": "The model is overloaded. UNAVAILABLE"}, 503), 2),
        (Answer("Bad Gateway", 502), 2),
        (HANG_UP, 2),
    ],
)
def test_a_failure_is_retried_once_and_only_if_it_may_pass(models, kind, fault, calls):
    models.fault = fault
    summary, problems = ask(model(models, kind))
    assert summary is None
    assert problems.startswith(f"model {MODEL}: ")
    assert len(models.calls) == calls


@each_api
def test_an_endless_answer_gives_way_to_the_next_model(models, kind):
    with Models() as slow:
        slow.fault = lambda call: Answer(slow.drip())
        answer = ask(model(slow, kind, timeout_seconds=0.5), model(models, kind))
    assert answer == (FACT, f"model {MODEL}: no answer in 0.5 s")


@each_api
def test_the_deadline_of_the_pass_is_not_the_models_fault(models, kind):
    models.fault = lambda call: Answer(models.drip())
    run = a_pass(model(models, kind))
    for _ in range(3):
        with pytest.raises(OutOfTime):
            run.models.ask(PROMPT, within(0.3))
    assert len(models.calls) == 3


def test_models_are_tried_in_order_and_wasted_tokens_count(models):
    answers = ["Sorry.", BRIEF]
    models.write = lambda data: answers.pop(0)
    chain = [model(models, "ollama", name="gone"), model(models, "openai")]
    chain += [model(models, "ollama"), model(models, "ollama", name="spare")]
    run = a_pass(*chain)
    gateway, problems = run.models, run.log.problems
    assert gateway.ask(PROMPT, within(60)).summary == FACT
    assert [call.json["model"] for call in models.calls] == ["gone", MODEL, MODEL]
    assert "HTTP 404: model 'gone' not found" in str(problems[0])
    assert gateway.tokens == 240


@each_api
def test_only_the_configured_proxy_is_used(models, kind, monkeypatch):
    nowhere = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setenv("HTTP_PROXY", nowhere)
    assert ask(model(models, kind)) == (FACT, "")
    assert "cannot be reached" in ask(model(models, kind, proxy=nowhere))[1]


@each_api
def test_a_proxy_that_does_not_speak_socks_is_reported(models, kind):
    def answer_in_http():
        with listener.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_in_http, daemon=True).start()
        proxy = f"socks5://127.0.0.1:{listener.getsockname()[1]}"
        assert "`proxy`" in ask(model(models, kind, proxy=proxy))[1]


def test_a_model_that_hangs_leaves_time_for_the_next(models):
    with Models() as slow:
        slow.fault = lambda call: Answer(slow.drip())
        run = a_pass(model(slow, "openai"), model(models, "openai"))
        assert run.models.ask(PROMPT, within(4)).summary == FACT


@pytest.mark.parametrize("prompt_tokens", [2048, 4096])
def test_a_prompt_of_a_round_size_is_no_sign_of_a_cut(models, prompt_tokens):
    usage = {"prompt_tokens": prompt_tokens}
    models.fault = {"choices": [{"message": {"content": BRIEF}}], "usage": usage}
    assert ask(model(models, "openai")) == (FACT, "")


def test_retry_after_is_honoured(models):
    times = []

    def limit_once(call):
        times.append(time.monotonic())
        return models.handle(call) if times[1:] else Answer("", 429, {"Retry-After": "1"})

    models.fault = limit_once
    assert ask(model(models, "openai")) == (FACT, "")
    assert times[1] - times[0] >= 1


def test_a_wait_that_only_the_hosts_words_name_is_honoured(models):
    times = []

    def limit_once(call):
        times.append(time.monotonic())
        return models.handle(call) if times[1:] else gemini_limit("PerMinute", seconds=1.2)

    models.fault = limit_once
    assert ask(model(models, "openai")) == (FACT, "")
    assert times[1] - times[0] >= 1.2


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Please try again in 1m30.5s. Visit the docs", 90.5),
        ("Please try again in 250ms.", 0.25),
        ("please retry after 20 seconds", 20),
        ('"retryDelay": "17s"', 17),
        ("Try again in a while", 0),
    ],
)
def test_a_wait_is_read_from_any_wording(words, seconds):
    assert interpreted(HostError(words, 429)).retry_after == seconds


def test_content_in_parts_is_joined_without_its_thinking(models):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}
    parts = [thinking, *({"type": "text", "text": text} for text in (BRIEF[:9], BRIEF[9:]))]
    models.fault = {"choices": [{"message": {"content": parts}, "finish_reason": "stop"}]}
    assert ask(model(models, "openai")) == (FACT, "")


@pytest.mark.parametrize(
    "error",
    [
        "the input length exceeds the context length",
        "request (9000 tokens) exceeds the available context size (8192 tokens)",
    ],
)
def test_a_prompt_that_ollama_finds_too_long_names_the_setting(models, error):
    models.fault = Answer({"error": error}, 400)
    assert "`context_tokens`" in ask(model(models, "ollama"))[1]


@pytest.mark.parametrize(
    ("written", "sent"), [("30m", "30m"), ("1H 30m", "1h30m"), ("-1", -1), (0, 0)]
)
def test_ollama_is_told_how_long_to_keep_the_model_only_if_that_is_set(models, written, sent):
    assert ask(model(models, "ollama", keep_alive=written)) == ask(model(models, "ollama"))
    assert [call.json.get("keep_alive") for call in models.calls] == [sent, None]


def test_a_model_that_is_told_to_think_has_room_from_the_start(models):
    models.reasoning_tokens = 3000
    assert ask(model(models, "ollama", think="Low")) == (FACT, "")
    assert [call.json["think"] for call in models.calls] == ["low"]


@pytest.mark.parametrize("setting", [{"think": "hard"}, {"keep_alive": "a while"}])
def test_a_value_that_ollama_would_refuse_is_refused_at_the_start(models, setting):
    with pytest.raises(ValueError, match="write"):
        model(models, "ollama", **setting)


def test_a_long_wait_on_the_last_model_is_left_for_the_next_pass(models):
    models.fault = Answer("", 429, {"Retry-After": "600"})
    with pytest.raises(OutOfTime):
        ask(model(models, "openai"))
    assert len(models.calls) == 1


def test_a_host_that_takes_one_call_at_a_time_answers_them_all(models):
    busy = threading.Lock()

    def one_at_a_time(call):
        if not busy.acquire(blocking=False):
            return Answer("", 429)
        time.sleep(0.3)
        busy.release()
        return models.handle(call)

    models.fault = one_at_a_time
    run = a_pass(model(models, "openai"))
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda _: run.models.ask(PROMPT, within(60)), range(8)))


def test_a_key_that_is_echoed_as_content_is_masked(models):
    models.write = lambda data: f"Model writer is no longer available {'x' * 155} {API_KEY}"
    run = a_pass(model(models, "openai"))
    run.models.ask(PROMPT, within(60))
    assert API_KEY[:6] not in f"{run.log.problems} {run.models.calls}"


def test_a_host_that_reports_no_usage_is_still_counted(models):
    models.fault = {"choices": [{"message": {"content": BRIEF}}]}
    run = a_pass(model(models, "openai"))
    run.models.ask(PROMPT, within(60))
    assert run.models.tokens > 100


@pytest.mark.parametrize("concurrency", [1, 3])
def test_concurrency_is_set_for_each_model(models, concurrency):
    together, inside, most = threading.Barrier(concurrency), [], []

    def write(data):
        inside.append(1)
        together.wait(10)
        time.sleep(0.05)
        most.append(len(inside))
        inside.pop()
        return BRIEF

    models.write = write
    run = a_pass(model(models, "ollama", concurrency=concurrency))
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(lambda _: run.models.ask(PROMPT, within(60)), range(6)))
    assert max(most) == concurrency
