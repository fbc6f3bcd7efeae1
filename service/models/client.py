"""Gets one reply from one model, giving way to its host where that helps."""

import re
import threading
import time
from dataclasses import replace
from functools import partial
from typing import Any

from prompts.prompt import Prompt
from service.common.calls import HostError, call
from service.common.timing import Deadline, OutOfTime
from service.config.models import ModelSettings
from service.models import ollama, openai
from service.models.faults import RateLimited, interpreted
from service.models.needs import after_refusal, cap_for, fitted
from service.models.reply import Reply
from service.store.usage import Needs

_APIS = {"ollama": (ollama.request, ollama.send), "openai": (openai.request, openai.send)}
_RATE_LIMIT_PAUSES = (0, 1, 3)
_CAP_REACHED = re.compile(r"(tokens|output limit) (was )?reached|higher max.tokens")


class Client:
    def __init__(self, settings: ModelSettings, needs: Needs) -> None:
        self.settings = settings
        self.needs = replace(needs, reasons=needs.reasons or bool(settings.think))
        self.is_down = False
        """It was found so in this pass."""
        self._request, self._send = _APIS[settings.kind]
        self._single_file = threading.Lock()

    def ask(
        self, prompt: Prompt[Any], deadline: Deadline, is_patient: bool, replies: list[Reply]
    ) -> Reply:
        """`replies` gets each one that cost tokens. Raises `CallError` or `OutOfTime`."""
        chat, needs = self._chat_patiently if is_patient else self._chat, self.needs
        replies.append(chat(prompt, deadline))
        if replies[-1].ran_out_reasoning:
            self.needs = replace(self.needs, reasons=True)
            with_room = replace(needs, reasons=True)
            if self._body(prompt, with_room) != self._body(prompt, needs):
                replies.append(chat(prompt, deadline))
        return replies[-1]

    def _chat_patiently(self, prompt: Prompt[Any], deadline: Deadline) -> Reply:
        """Requests that meet a rate limit go on one at a time."""
        try:
            return self._chat(prompt, deadline)
        except RateLimited as error:
            limit, limited_at = error, time.monotonic()
        with self._single_file:
            for pause in _RATE_LIMIT_PAUSES:
                if self.is_down:
                    break
                try:
                    deadline.sleep(limited_at + max(pause, limit.retry_after) - time.monotonic())
                    return self._chat(prompt, deadline)
                except RateLimited as error:
                    limit, limited_at = error, time.monotonic()
                except OutOfTime:
                    raise OutOfTime from limit
        raise limit

    def _chat(self, prompt: Prompt[Any], deadline: Deadline) -> Reply:
        started = time.monotonic()
        reply = call(partial(self._negotiate, prompt), self.settings.timeout_seconds, deadline)
        return replace(reply, seconds=time.monotonic() - started)

    async def _negotiate(self, prompt: Prompt[Any]) -> Reply:
        needs = known = self.needs
        while True:
            body = self._body(prompt, needs)
            try:
                reply = await self._send(self.settings, body)
            except HostError as error:
                if error.status == 400 and _CAP_REACHED.search(error.said):
                    return Reply(finish_reason="length")
                # A 402 can mean that the account cannot afford the room to reason.
                may_adapt = error.status in (None, 400, 422, 402 * needs.reasons)
                if not (may_adapt and (adapted := after_refusal(needs, body, error.said))):
                    raise interpreted(error, prompt.data) from None
                needs = adapted
                continue
            if needs != known:  # only now, as a refusal may name a field that was not at fault
                self.needs = replace(needs, reasons=self.needs.reasons)
            return reply

    def _body(self, prompt: Prompt[Any], needs: Needs) -> dict[str, Any]:
        cap = cap_for(prompt.max_tokens, needs)
        return fitted(self._request(self.settings, prompt, cap), needs)
