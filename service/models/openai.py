"""Any OpenAI-compatible host."""

from math import inf
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from prompts.prompt import Prompt
from scrapers.rows import dig
from service.common.calls import CallError, HostError, client_options, request_json
from service.config.models import ModelSettings
from service.models.reply import Reply

# Some relays give no reason or their own word; cut-off JSON fails anyway.
_FINISH_REASONS = {"": "stop", "eos": "stop", "end_turn": "stop", "max_tokens": "length"}


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    reasoning_content: object = None
    reasoning: object = None
    refusal: object = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text or "" for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def request(settings: ModelSettings, prompt: Prompt[Any], max_tokens: int) -> dict[str, Any]:
    return {
        "temperature": prompt.temperature,
        "max_tokens": max_tokens,
        **_response_format(settings, prompt),
        **settings.extra_body,
        "model": settings.name,
        "messages": prompt.messages,
        "stream": False,
    }


async def send(settings: ModelSettings, body: dict[str, Any]) -> Reply:
    options = client_options(settings.proxy, settings.api_key.get_secret_value())
    answer = await request_json(options, "POST", f"{settings.url}/chat/completions", json=body)
    try:
        return _reply(_Completion.model_validate(answer), body.get("max_tokens", inf))
    except ValidationError:
        # Some hosts report errors inside HTTP 200.
        if not (cause := dig(answer, "error") or dig(answer, "base_resp")):
            raise CallError("the answer is not a chat completion") from None
        code = dig(cause, "code")
        raise HostError(str(cause), code if code in range(400, 600) else None) from None


def _response_format(settings: ModelSettings, prompt: Prompt[Any]) -> dict[str, Any]:
    if settings.response_format == "none":
        return {}
    asked: dict[str, Any] = {"type": settings.response_format}
    if settings.response_format == "json_schema":
        asked["json_schema"] = {"name": prompt.task, "schema": prompt.schema}
    return {"response_format": asked}


def _reply(completion: _Completion, cap: float) -> Reply:
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, prompt_tokens = choice.message or _Message(), usage.prompt_tokens or 0
    tokens = usage.total_tokens or prompt_tokens + (usage.completion_tokens or 0)
    reason = "refusal" if message.refusal else (choice.finish_reason or "").lower()
    if tokens - prompt_tokens >= cap and not message.text:
        reason = "length"  # whatever the host calls it
    # No text takes more tokens than bytes, so the rest went on reasoning that is not shown.
    hides_reasoning = tokens - prompt_tokens > len(message.text.encode(errors="replace"))
    return Reply(
        message.text,
        _FINISH_REASONS.get(reason, reason),
        tokens,
        has_reasoned=bool(message.reasoning_content or message.reasoning or hides_reasoning),
    )
