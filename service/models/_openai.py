"""Any OpenAI-compatible host."""

import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from prompts._prompt import Prompt
from service._calls import CallError, client_options, request_json
from service.config._backends import ModelSettings
from service.models._reply import Reply

_FORMAT_REFUSED = re.compile(r"response_format|json.mode|json_object|json_schema", re.IGNORECASE)


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


async def chat(settings: ModelSettings, prompt: Prompt[Any]) -> Reply:
    body = {
        **settings.extra_body,
        "model": settings.name,
        "messages": prompt.messages,
        "temperature": prompt.temperature,
        "max_tokens": prompt.max_tokens,
        "stream": False,
    }
    asked = _response_format(settings, prompt)
    try:
        return await _complete(settings, body | asked)
    except CallError as error:
        if not (asked and error.status in (400, 422) and _FORMAT_REFUSED.search(str(error))):
            raise
    return await _complete(settings, body)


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
        raise CallError(str(cause or "the answer is not a chat completion")) from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    return Reply(
        choice.message.content or "",
        choice.finish_reason or "stop",  # some relays leave it out; cut-off JSON fails anyway
        usage.total_tokens or usage.prompt_tokens + usage.completion_tokens,
    )
