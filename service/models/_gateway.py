"""Every model call of one pass goes through here."""

import logging
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from http import HTTPStatus
from typing import Any, Protocol

from prompts._prompt import Answer, Prompt
from service._calls import CallError, TimedOut, call
from service._time import Deadline, OutOfTime
from service.config._models import ModelSettings
from service.config._secrets import Redactor
from service.config._settings import DAY_SECONDS, Settings
from service.models import _breaker, _ollama, _openai
from service.models._faults import BadAnswer, Fault, classify
from service.models._reply import Reply
from service.store._protocol import Store, Write
from service.store._table import fingerprint
from service.store._usage import OUTAGES, TOKENS, Call, Outage, call_entry

_CHATS = {"ollama": _ollama.chat, "openai": _openai.chat}
# Silence for a shorter share of the pass says nothing about a model.
_FAIR_SHARE_OF_PASS = 0.1
_RATE_LIMIT_PAUSES = (0, 1, 3)

_log = logging.getLogger(__name__)


class Refused(Exception):
    """A host's moderation refused the request, and no other model answered it."""


class Caller(Protocol):
    """What the gateway needs of a pass."""

    id: str
    settings: Settings
    store: Store
    now: float
    redact: Redactor

    @property
    def local_time(self) -> datetime: ...

    def commit(self, writes: Iterable[Write]) -> None: ...

    def problem(self, cause: str) -> None: ...

    def safe(self, cause: str) -> str: ...


@dataclass
class _Model:
    settings: ModelSettings
    id: str
    outage: Outage
    is_down: bool = False
    """It was found so in this pass."""
    slots: threading.Semaphore = field(init=False)
    single_file: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self.slots = threading.Semaphore(self.settings.slots)


class Gateway:
    def __init__(self, run: Caller) -> None:
        self.calls: list[tuple[Call, str]] = []
        """Each with the text that came back."""
        self.checks: dict[str, str] = {}
        """For each model that was asked: "" if it ever answered well, else its last fault."""
        self.is_capped = False
        """The day's tokens ran out, and a call was not made."""
        self._run = run
        self._lock = threading.RLock()

    @property
    def tokens(self) -> int:
        return sum(made.tokens for made, _ in self.calls)

    def serves(self, tier: str) -> bool:
        return any(model.tier in (tier, "both") for model in self._run.settings.models)

    def ask(
        self, prompt: Prompt[Answer], deadline: Deadline, event: str | None = None
    ) -> Answer | None:
        """The first valid answer in the prompt's tier. Raises `OutOfTime` or `Refused`."""
        chain, was_refused = self._chain(prompt.tier), False
        for model in chain:
            # A model that hangs leaves half of the time to those after it.
            is_last = model is chain[-1]
            share = deadline if is_last else deadline.less(deadline.remaining / 2)
            try:
                return self._attempt(model, prompt, share, event, is_last)
            except OutOfTime:
                if is_last:
                    raise
            except CallError as error:
                was_refused |= classify(error) is Fault.REFUSED
        if was_refused:
            raise Refused
        return None

    def _chain(self, tier: str) -> list[_Model]:
        """Resting models are left out, unless that would leave none."""
        if not self.serves(tier):
            return []
        with self._lock:
            models = [
                m for m in self._models if m.settings.tier in (tier, "both") and not m.is_down
            ]
        if not (awake := [m for m in models if m.outage.rests_until <= self._run.now]):
            return models
        for model in models:
            if model not in awake:
                self._run.problem(f"model {model.settings.name} is resting: {model.outage.cause}")
        return awake

    def _attempt(
        self,
        model: _Model,
        prompt: Prompt[Answer],
        deadline: Deadline,
        event: str | None,
        is_last: bool,
    ) -> Answer:
        if not model.slots.acquire(timeout=deadline.remaining):
            raise OutOfTime
        try:
            if model.is_down or self._is_over_cap():  # perhaps since it began to wait
                raise BadAnswer("not asked")
            return self._call(model, prompt, deadline, event, is_last)
        finally:
            model.slots.release()

    def _call(
        self,
        model: _Model,
        prompt: Prompt[Answer],
        deadline: Deadline,
        event: str | None,
        is_last: bool,
    ) -> Answer:
        reply, started = Reply("", None, 0), time.monotonic()
        record = partial(self._record, model, prompt, event, started)
        try:
            reply = (_chat_patiently if is_last else _chat)(model, prompt, deadline)
            answer = _parsed(reply, prompt)
        except CallError as error:
            record(reply, error)
            raise
        except OutOfTime:
            seconds = time.monotonic() - started
            is_fair = seconds >= _FAIR_SHARE_OF_PASS * self._run.settings.pass_seconds
            record(reply, TimedOut(seconds) if is_fair else BadAnswer("the pass ran out of time"))
            raise
        record(reply, None)
        return answer

    def _record(
        self,
        model: _Model,
        prompt: Prompt[Any],
        event: str | None,
        started: float,
        reply: Reply,
        error: CallError | None,
    ) -> None:
        run, name = self._run, model.settings.name
        fault, cause = classify(error) if error else None, run.safe(str(error or ""))
        if fault in (Fault.REQUEST, Fault.REFUSED) and prompt.tier == "light":
            _log.warning("model %s: %s", name, cause)  # the rules' result stands
        elif error:
            run.problem(f"model {name}: {error}")
        with self._lock:
            made = Call(
                id=f"{run.id[:8]}-{len(self.calls):04}",
                at=run.local_time.isoformat(timespec="seconds"),
                task=prompt.task,
                event=event,
                model=name,
                prompt=prompt.hash,
                tokens=_estimate(prompt, reply) if isinstance(error, TimedOut) else reply.tokens,
                seconds=round(time.monotonic() - started, 2),
                error=cause or None,
            )
            self.calls.append((made, run.redact(reply.content)))
            if fault is not Fault.REFUSED and self.checks.get(f"model {name}") != "":
                self.checks[f"model {name}"] = cause
            if reply.tokens or fault in (Fault.PASSING, Fault.DEAD):
                model.outage = _breaker.after(model.outage, fault, cause, run.now)
                model.is_down = model.outage.rests_until > run.now
            run.commit(
                [
                    call_entry(made, run.now, run.settings.retention_seconds),
                    TOKENS.put(self._day, self._spent_earlier + self.tokens, 2 * DAY_SECONDS),
                    OUTAGES.put(model.id, model.outage, DAY_SECONDS),
                ]
            )

    def _is_over_cap(self) -> bool:
        with self._lock:
            cap = self._run.settings.max_tokens_per_day
            self.is_capped = self._spent_earlier + self.tokens >= cap
        if self.is_capped:
            self._run.problem(f"today's {cap} tokens are spent (max_tokens_per_day)")
        return self.is_capped

    @property
    def _day(self) -> str:
        return self._run.local_time.date().isoformat()

    @cached_property
    def _spent_earlier(self) -> int:
        return TOKENS.get(self._run.store, self._day) or 0

    @cached_property
    def _models(self) -> list[_Model]:
        configured = self._run.settings.models
        # A model whose address or key was corrected starts afresh.
        ids = [fingerprint(m.model_dump_json(), m.api_key.get_secret_value()) for m in configured]
        outages = OUTAGES.load(self._run.store, ids)
        return [
            _Model(m, i, outages.get(i, Outage())) for m, i in zip(configured, ids, strict=True)
        ]


def _chat(model: _Model, prompt: Prompt[Any], deadline: Deadline) -> Reply:
    settings = model.settings
    reply = call(
        partial(_CHATS[settings.kind], settings, prompt), settings.timeout_seconds, deadline
    )
    return replace(reply, tokens=reply.tokens if reply.tokens > 0 else _estimate(prompt, reply))


def _chat_patiently(model: _Model, prompt: Prompt[Any], deadline: Deadline) -> Reply:
    """With no other model left, requests that meet a rate limit go on one at a time."""
    try:
        return _chat(model, prompt, deadline)
    except CallError as error:
        refusal = error
    refused_at = time.monotonic()
    if refusal.status != HTTPStatus.TOO_MANY_REQUESTS:
        raise refusal
    with model.single_file:
        for pause in _RATE_LIMIT_PAUSES:
            if refusal.status != HTTPStatus.TOO_MANY_REQUESTS or model.is_down:
                break
            deadline.sleep(refused_at + max(pause, refusal.retry_after) - time.monotonic())
            try:
                return _chat(model, prompt, deadline)
            except CallError as error:
                refusal, refused_at = error, time.monotonic()
    raise refusal


def _estimate(prompt: Prompt[Any], reply: Reply) -> int:
    """A host that reports no usage, or never finishes, must not escape the cap."""
    return len((prompt.system + prompt.data + reply.content).encode()) // 3


def _parsed(reply: Reply, prompt: Prompt[Answer]) -> Answer:
    try:
        return prompt.parse(reply.answer())
    except (ValueError, RecursionError) as error:
        raise BadAnswer(f"invalid answer ({error})") from error
