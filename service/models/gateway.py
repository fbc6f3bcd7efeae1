"""Every model call of one pass goes through here."""

import logging
import threading
import time
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property, partial
from typing import Any, Protocol

from prompts.prompt import Answer, Prompt
from service.common.calls import CallError, TimedOut
from service.common.reasons import Reason, Text, about
from service.common.timing import Deadline, OutOfTime
from service.config.secrets import Redactor
from service.config.settings import DAY_SECONDS, Settings
from service.models import backoff, pace
from service.models.faults import (
    BadAnswer,
    Declined,
    GivenUp,
    ModerationRefusal,
    RateLimited,
    TooSlow,
)
from service.models.model import Model, load_models
from service.models.reply import Reply
from service.store.protocol import Store, Write
from service.store.usage import TOKENS, Call, Outage, call_entry

# Silence for a shorter share of the pass says nothing about a model.
_FAIR_SHARE_OF_PASS = 0.1

_log = logging.getLogger(__name__)


class Log(Protocol):
    def problem(self, cause: Text) -> None: ...

    def safe(self, cause: Text | Exception) -> Text: ...


class Caller(Protocol):
    """What the gateway needs of a pass."""

    id: str
    settings: Settings
    store: Store
    now: float

    @property
    def local_time(self) -> datetime: ...

    def deadline(self, share: float) -> Deadline: ...

    def commit(self, writes: Iterable[Write]) -> None: ...


class Gateway:
    def __init__(self, run: Caller, log: Log, redact: Redactor) -> None:
        self.calls: list[tuple[Call, str]] = []
        """Each with the text that came back."""
        self.checks: dict[str, Text] = {}
        """For each model that was asked: "" if it ever answered well, else its last fault."""
        self.is_capped = False
        """The day's tokens ran out, and a call was not made."""
        self._run, self._log, self._redact = run, log, redact
        self._lock = threading.RLock()

    @property
    def tokens(self) -> int:
        return sum(made.tokens for made, _ in self.calls)

    def serves(self, tier: str) -> bool:
        return any(model.tier in (tier, "both") for model in self._run.settings.models)

    def ask(
        self, prompt: Prompt[Answer], deadline: Deadline, event: str | None = None
    ) -> Answer | None:
        """The first valid answer in the tier. Raises `ModerationRefusal` or `OutOfTime`.

        A call that the model's pace leaves no time for is not made, and is `OutOfTime` too.
        """
        chain, refusal = self._chain(prompt.tier), None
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
                refusal = error if isinstance(error, ModerationRefusal) else refusal
        if refusal:
            raise refusal
        return None

    def _chain(self, tier: str) -> list[Model]:
        """Resting models are left out, unless that would leave none."""
        if not self.serves(tier):
            return []
        with self._lock:
            models = [
                m
                for m in self._models
                if m.settings.tier in (tier, "both") and not m.client.is_down
            ]
        if not (awake := [m for m in models if not m.outage.is_resting(self._run.now)]):
            return models
        for model in models:
            if model not in awake:
                template, name = "model {name} is resting: {cause}", model.settings.name
                self._log.problem(Reason("resting", template, name=name, cause=model.outage.cause))
        return awake

    def _attempt(
        self,
        model: Model,
        prompt: Prompt[Answer],
        deadline: Deadline,
        event: str | None,
        is_last: bool,
    ) -> Answer:
        with model.slots.turn(deadline, is_optional=prompt.task in pace.OPTIONAL):
            if model.client.is_down or self._is_over_cap():  # perhaps since it began to wait
                raise BadAnswer("not asked")
            if not self._has_time(model, prompt, deadline):
                raise OutOfTime
            model.asked.add(prompt.tier)
            return self._call(model, prompt, deadline, event, is_last)

    def _has_time(self, model: Model, prompt: Prompt[Any], deadline: Deadline) -> bool:
        """A host may go on with a call that was given up, and keep the next one waiting."""
        run, kind, seconds = self._run, pace.kind_of(prompt), deadline.remaining
        needed = pace.expected(model.pace, kind, run.now)
        if self._is_sideline(model, prompt):
            left, slots = run.deadline(pace.WRITING_ENDS_BY).remaining, model.settings.slots
            seconds = min(
                seconds, pace.spare_seconds(model.pace, slots, left, run.settings, run.now)
            )
        elif 0 < seconds <= needed and prompt.tier not in model.asked:
            # A pace that allows no call at all would never be corrected, so the next pass tries.
            run.commit([model.saving_pace(pace.doubted(model.pace, kind))])
        return needed < seconds

    def _is_sideline(self, model: Model, prompt: Prompt[Any]) -> bool:
        """A light task, for a model whose briefs come first and show whether it works."""
        first_writer = next((m for m in self._models if m.settings.tier != "light"), None)
        has_written = pace.expected(model.pace, pace.BRIEF, self._run.now) > 0
        return prompt.tier == "light" and (model is first_writer or has_written)

    def _call(
        self,
        model: Model,
        prompt: Prompt[Answer],
        deadline: Deadline,
        event: str | None,
        is_last: bool,
    ) -> Answer:
        replies: list[Reply] = []
        started = time.monotonic()
        record = partial(self._record, model, prompt, event, started, replies)
        try:
            # With another model left, a rate limit is not worth waiting for.
            answer = model.client.ask(prompt, deadline, is_last, replies).answer(prompt.parse)
        except CallError as error:
            if isinstance(error, TimedOut) and _was_queued(model, prompt, self._run.now):
                record(GivenUp())
                raise OutOfTime from error
            record(error)
            raise
        except OutOfTime as late:
            record(self._blame(late, model, prompt, time.monotonic() - started))
            raise
        record(None)
        return answer

    def _blame(
        self, late: OutOfTime, model: Model, prompt: Prompt[Any], seconds: float
    ) -> CallError:
        if isinstance(late.__cause__, RateLimited):
            return late.__cause__
        if self._is_sideline(model, prompt):
            return TooSlow()
        is_unfair = seconds < _FAIR_SHARE_OF_PASS * self._run.settings.pass_seconds
        if is_unfair or prompt.tier in model.answered:
            return GivenUp()
        return TimedOut(seconds)

    def _record(
        self,
        model: Model,
        prompt: Prompt[Any],
        event: str | None,
        started: float,
        replies: list[Reply],
        error: CallError | None,
    ) -> None:
        run, name, seconds = self._run, model.settings.name, time.monotonic() - started
        subject, cause = f"model {name}", self._log.safe(error) if error else ""
        # A review that fails must cost no brief. The briefs show whether the model works.
        is_excused = error is not None and prompt.task == pace.REVIEW
        is_unusable = isinstance(error, BadAnswer | Declined | ModerationRefusal)
        if is_excused or (is_unusable and prompt.tier == "light"):
            _log.warning("model %s: %s", name, cause)  # the rules' result stands
        elif error:
            self._log.problem(about(subject, cause))
        billed = [*replies, Reply()] if isinstance(error, TimedOut | GivenUp) else replies
        with self._lock:
            made = Call(
                id=f"{run.id[:8]}-{len(self.calls):04}",
                at=run.local_time.isoformat(timespec="seconds"),
                task=prompt.task,
                event=event,
                model=name,
                prompt=prompt.hash,
                tokens=sum(_tokens(prompt, reply) for reply in billed),
                seconds=round(seconds, 2),
                error=str(cause) or None,
                cause=cause,
            )
            self.calls.append((made, self._redact(replies[-1].content) if replies else ""))
            if not error:
                model.answered.add(prompt.tier)
                kind = pace.kind_of(prompt)
                model.pace = pace.after_answer(model.pace, kind, replies[-1].seconds, run.now)
            elif isinstance(error, TooSlow):
                model.pace = pace.after_silence(model.pace, seconds, run.now)
            is_telling = not is_excused and _is_telling(model, seconds, error, run.now)
            if is_telling and self.checks.get(subject) != "":
                self.checks[subject] = cause
            if replies and isinstance(error, BadAnswer | ModerationRefusal | None):
                model.outage, model.client.is_down = Outage(), False
            elif error and not (is_excused or isinstance(error, BadAnswer | ModerationRefusal)):
                model.outage = backoff.after(model.outage, error, cause, event, run.now)
                model.client.is_down = model.outage.is_resting(run.now)
            run.commit(
                [
                    call_entry(made, run.now, run.settings.retention_seconds),
                    TOKENS.put(self._day, self._spent_earlier + self.tokens, 2 * DAY_SECONDS),
                    *model.saving(),
                ]
            )

    def _is_over_cap(self) -> bool:
        with self._lock:
            cap = self._run.settings.max_tokens_per_day
            self.is_capped = self._spent_earlier + self.tokens >= cap
        if self.is_capped:
            template = "today's {cap} tokens are spent (max_tokens_per_day)"
            self._log.problem(Reason("max_tokens_per_day", template, cap=cap))
        return self.is_capped

    @property
    def _day(self) -> str:
        return self._run.local_time.date().isoformat()

    @cached_property
    def _spent_earlier(self) -> int:
        return TOKENS.get(self._run.store, self._day) or 0

    @cached_property
    def _models(self) -> list[Model]:
        return load_models(self._run.store, self._run.settings.models)


def _was_queued(model: Model, prompt: Prompt[Any], now: float) -> bool:
    """A host that takes many calls and answers one at a time would explain its timeout."""
    longest_wait = model.settings.slots * pace.expected(model.pace, pace.kind_of(prompt), now)
    return prompt.tier in model.answered and longest_wait > model.settings.timeout_seconds


def _is_telling(model: Model, seconds: float, error: CallError | None, now: float) -> bool:
    """Whether the call says how the model is, for alerts."""
    if isinstance(error, TooSlow):  # a silence longer than its briefs may be a hang
        return 0 < pace.expected(model.pace, pace.BRIEF, now) < seconds
    return not isinstance(error, ModerationRefusal)


def _tokens(prompt: Prompt[Any], reply: Reply) -> int:
    """A host that reports no usage, or never finishes, must not escape the cap."""
    size = len((prompt.system + prompt.data + reply.content).encode(errors="replace"))
    return reply.tokens if reply.tokens > 0 else size // 3
