import logging
import threading
from collections.abc import Callable, Sequence
from functools import partial

from prompts._prompt import Answer, Prompt
from service._calls import CallError, call
from service._time import Deadline, OutOfTime
from service.config._models import ModelSettings
from service.models import _ollama, _openai
from service.models._reply import Reply

_CHATS = {"ollama": _ollama.chat, "openai": _openai.chat}
# Ollama serves one request at a time; a queue there would only eat into the timeout.
_CONCURRENCY = {"ollama": 1, "openai": 10}

_log = logging.getLogger(__name__)


class Gateway:
    """Every model call of one pass goes through here."""

    def __init__(self, models: Sequence[ModelSettings], report: Callable[[str], None]) -> None:
        self._models = [(m, threading.Semaphore(_CONCURRENCY[m.kind])) for m in models]
        self._report = report
        self._spent: list[int] = []

    @property
    def tokens(self) -> int:
        return sum(self._spent)

    def serves(self, tier: str) -> bool:
        return any(model.tier in (tier, "both") for model, _ in self._models)

    def ask(self, prompt: Prompt[Answer], deadline: Deadline) -> Answer | None:
        """The first valid answer, trying the prompt's tier in order. Raises `OutOfTime`."""
        for model, slots in self._models:
            if model.tier not in (prompt.tier, "both"):
                continue
            try:
                return prompt.parse(self._call(model, slots, prompt, deadline).answer())
            except CallError as error:
                self._report(f"model {model.name}: {error}")
            except ValueError as error:
                # For a light task it only means that the rules' result stands.
                report = self._report if prompt.tier == "heavy" else _log.warning
                report(f"model {model.name}: invalid answer ({error})")
        return None

    def _call(
        self,
        model: ModelSettings,
        slots: threading.Semaphore,
        prompt: Prompt[Answer],
        deadline: Deadline,
    ) -> Reply:
        if not slots.acquire(timeout=deadline.remaining):
            raise OutOfTime
        try:
            reply = call(
                partial(_CHATS[model.kind], model, prompt), model.timeout_seconds, deadline
            )
        finally:
            slots.release()
        self._spent.append(reply.tokens)
        return reply
