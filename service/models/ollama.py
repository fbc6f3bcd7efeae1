import re
from functools import partial
from typing import Any

import httpx

from prompts.prompt import Prompt
from service.common.calls import CallError, HostError, Unreachable, client_options
from service.config.models import OLLAMA_URL, ModelSettings
from service.models.faults import BadAnswer
from service.models.reply import Reply

_TOO_LONG = partial(BadAnswer, "the prompt does not fit the window", fix="raise `context_tokens`")


def request(settings: ModelSettings, prompt: Prompt[Any], max_tokens: int) -> dict[str, Any]:
    return {
        "model": settings.name,
        "messages": prompt.messages,
        "format": prompt.schema,
        "stream": False,
        "think": settings.think,
        # Otherwise a long prompt silently loses its instructions, and the output has no end.
        "truncate": False,
        "options": {
            "num_ctx": settings.context_tokens,
            "num_predict": max_tokens,
            "temperature": prompt.temperature,
        },
        **({} if settings.keep_alive is None else {"keep_alive": settings.keep_alive}),
    }


async def send(settings: ModelSettings, body: dict[str, Any]) -> Reply:
    import ollama

    options = client_options(settings.proxy, settings.api_key.get_secret_value())
    try:
        async with ollama.AsyncClient(settings.url or OLLAMA_URL, **options) as client:
            # Not `chat`, which cannot turn truncation off.
            response = await client._request(ollama.ChatResponse, "POST", "/api/chat", json=body)
    except ollama.ResponseError as error:
        if re.search("context.(length|size|window)", str(error.error)):
            raise _TOO_LONG() from error
        raise HostError(str(error.error), error.status_code) from error
    except (ConnectionError, httpx.HTTPError) as error:
        raise Unreachable(error) from error
    except (ValueError, TypeError) as error:
        raise CallError("the answer is not Ollama's") from error
    prompt_tokens = response.prompt_eval_count or 0
    if prompt_tokens >= settings.context_tokens:  # an older Ollama cuts it anyway
        raise _TOO_LONG()
    return Reply(
        response.message.content or "",
        response.done_reason if response.done else None,
        prompt_tokens + (response.eval_count or 0),
        has_reasoned=bool(response.message.thinking),
    )
