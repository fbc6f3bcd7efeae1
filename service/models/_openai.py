"""Any OpenAI-compatible host."""

import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from prompts._prompt import Prompt
from service._calls import CallError, client_options, request_json
from service.config._models import ModelSettings
from service.models._faults import BadAnswer, Gone, says_gone
from service.models._reply import Reply

_FORMAT_REFUSED = re.compile(r"response_format|json.mode|json_object|json_schema", re.IGNORECASE)
# Some relays give no reason or their own word; cut-off JSON fails anyway.
_FINISHED = ("", "stop", "eos", "end_turn")
# On /v1, Ollama's only sign of a cut prompt is a count that fills its default window exactly.
_OLLAMA_WINDOWS = (2048, 4096)


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


async def chat(settings: ModelSettings, prompt: Prompt[Any]) -> Reply:
    body = {
        "temperature": prompt.temperature,
        "max_tokens": prompt.max_tokens,
        **_response_format(settings, prompt),
        **settings.extra_body,
        "model": settings.name,
        "messages": prompt.messages,
        "stream": False,
    }
    while True:
        try:
            return await _complete(settings, body)
        except CallError as error:
            if says_gone(str(error)):
                raise Gone(str(error)) from error  # without its status, so it is not retried
            if error.status not in (None, 400, 422) or not _give_way(body, str(error)):
                raise


def _give_way(body: dict[str, Any], refusal: str) -> bool:
    """Take out a parameter that the host refused, if it is one that can go."""
    if "response_format" in body and _FORMAT_REFUSED.search(refusal):
        del body["response_format"]
    elif "max_tokens" in body and "max_completion_tokens" in refusal:
        body.setdefault("max_completion_tokens", body.pop("max_tokens"))
    elif "temperature" in body and "temperature" in refusal:
        del body["temperature"]
    else:
        return False
    return True


def _response_format(settings: ModelSettings, prompt: Prompt[Any]) -> dict[str, Any]:
    if settings.response_format == "none":
        return {}
    asked: dict[str, Any] = {"type": settings.response_format}
    if settings.response_format == "json_schema":
        asked["json_schema"] = {"name": prompt.task, "schema": prompt.schema}
    return {"response_format": asked}


async def _complete(settings: ModelSettings, body: dict[str, Any]) -> Reply:
    options = client_options(settings.proxy, settings.api_key.get_secret_value())
    answer = await request_json(options, "POST", f"{settings.url}/chat/completions", json=body)
    try:
        completion = _Completion.model_validate(answer)
    except ValidationError:
        # Some hosts report errors inside HTTP 200.
        cause = answer.get("error") if isinstance(answer, dict) else None
        code = cause.get("code") if isinstance(cause, dict) else None
        status = code if code in range(400, 600) else None
        raise CallError(str(cause or "the answer is not a chat completion"), status) from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    if usage.prompt_tokens in _OLLAMA_WINDOWS:
        raise BadAnswer(
            'the host cut the prompt to fit its window; for Ollama, use kind = "ollama"'
        )
    reason = (choice.finish_reason or "").lower()
    return Reply(
        choice.message.content or "",
        "stop" if reason in _FINISHED else reason,
        usage.total_tokens or (usage.prompt_tokens or 0) + (usage.completion_tokens or 0),
    )
