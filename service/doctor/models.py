"""Gives each model a real task on an invented story, so that it does not depend on search."""

import shlex
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial

from prompts.labels import categories_prompt
from service.common.reasons import Text, joined, phrase
from service.common.timing import Deadline, OutOfTime
from service.config.models import OLLAMA_URL, ModelSettings
from service.config.settings import Settings
from service.context.run import Pass
from service.context.wiring import Services
from service.doctor.finding import Check, Finding, failure
from service.editorial.lexicon import CATEGORIES
from service.models.faults import ModerationRefusal
from service.models.pace import WRITING_ENDS_BY
from service.pipeline.trial import invented_event, scratch_pass
from service.stages.write.briefing import write_up
from service.store.briefs import Writing
from service.store.evidence import Snippet

# What reading and search leave of a pass.
_SHARE_FOR_WRITING = 0.5
_TITLE = "青岚市地铁5号线开通运营"
_TEXTS = (
    "青岚市地铁5号线今天6时开通，全长31.2公里，设22座车站。从东站到机场的时间由70分钟缩短至38分钟。",
    "5号线高峰时段每4分钟一班，全程票价7元，可在6座车站换乘其他线路。运营方预计每天运送乘客26万人次。",
    "配合地铁开通，青岚市调整了14条公交线路，并在沿线新建3处停车场。北延段仍在施工，开通时间尚未公布。",
)
_EVIDENCE = [
    Snippet(title=_TITLE, text=text, url=f"https://daily.example/{number}", site="青岚日报")
    for number, text in enumerate(_TEXTS)
]
_FASTER = phrase("use a smaller or a hosted model, or raise `pass_seconds` and curl's --max-time")
_FIXES = {
    "http_403": "correct its `api_key`",
    "dead": "correct its `name`, and check that its `url` ends in /v1",
    "http_429": "wait, or lower its `concurrency`; if it lasts, top up the account",
    "timed_out": "raise its `timeout_seconds`, or use a smaller model",
    "bad_answer": "lower its thinking, or try another model",
    "": "check its `url` and `name`, and the host's own log",
}


def model_checks(services: Services) -> Iterator[Check]:
    # Ollama serves one request at a time, and a wait there would count as the model's slowness.
    turn = threading.Lock()
    for model in services.settings.models:
        alone = replace(
            services, settings=services.settings.model_copy(update={"models": (model,)})
        )
        gate = turn if model.kind == "ollama" else nullcontext()
        yield Check(f"model {model.name}", partial(_check, alone, gate))


def _check(services: Services, turn: AbstractContextManager[object], _: Deadline) -> Finding:
    [model] = services.settings.models
    with turn, scratch_pass(services) as run:
        try:
            writing = _ask(run, model)
        except OutOfTime:
            detail = phrase("no answer in time for a pass of {n:g} s", n=run.settings.pass_seconds)
            return Finding("failure", detail, _FASTER)
    first, _text = run.models.calls[0]
    if first.error:
        fault = run.models.checks.get(f"model {model.name}") or first.error
        return failure(fault, _fixes(model), model.proxy or model.url or OLLAMA_URL)
    if not writing:
        return Finding("ok", phrase("it labelled a title"))
    return judge_brief(run.settings, sum(call.seconds for call, _ in run.models.calls), writing)


def _ask(run: Pass, model: ModelSettings) -> Writing | None:
    deadline = run.deadline(WRITING_ENDS_BY)
    if model.tier == "light":
        with suppress(ModerationRefusal):
            prompt = categories_prompt([_TITLE], run.settings.wording(), CATEGORIES)
            run.models.ask(prompt, deadline)
        return None
    event = invented_event([_TITLE], run.now)
    return write_up(run, event, _EVIDENCE, run.settings.language, deadline)


def judge_brief(settings: Settings, seconds: float, writing: Writing) -> Finding:
    """For the first of the models."""
    budget, slots = settings.pass_seconds, settings.models[0].slots
    wanted = max(channel.max_per_pass for channel in settings.channels)
    template = "one brief took {seconds:.1f} s of the {budget:g} in `pass_seconds`"
    timing = phrase(template, seconds=seconds, budget=budget)
    if not writing.brief:
        return Finding("warning", joined((timing, writing.result)), phrase("try a larger model"))
    fitting = slots * max(1, int(_SHARE_FOR_WRITING * budget / max(seconds, 0.01)))
    if fitting < wanted:
        template = "{timing}, so a pass has time for about {n} of its {wanted} posts"
        detail = phrase(template, timing=timing, n=fitting, wanted=wanted)
        return Finding("warning", detail, _FASTER)
    return Finding("ok", timing)


def _fixes(model: ModelSettings) -> Mapping[str, Text]:
    if model.kind != "ollama":
        return _FIXES
    template = "run `ollama pull {name}`, or correct its `name` or `url`"
    return {**_FIXES, "dead": phrase(template, name=shlex.quote(model.name))}
