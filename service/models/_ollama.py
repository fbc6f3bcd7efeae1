from typing import Any

import httpx

from prompts._prompt import Prompt
from service._calls import CallError, Unreachable, client_options
from service.config._models import ModelSettings
from service.models._reply import Reply


async def chat(settings: ModelSettings, prompt: Prompt[Any]) -> Reply:
    import ollama

    options = client_options(settings.proxy, settings.api_key.get_secret_value())
    try:
        async with ollama.AsyncClient(
            settings.url or "http://127.0.0.1:11434", **options
        ) as client:
            response = await client.chat(
                settings.name,
                prompt.messages,
                format=prompt.schema,
                think=False,
                # Unset, the window silently cuts the instructions and the output has no end.
                options={
                    "num_ctx": settings.context_tokens,
                    "num_predict": prompt.max_tokens,
                    "temperature": prompt.temperature,
                },
            )
    except ollama.ResponseError as error:
        raise CallError(str(error.error), error.status_code) from error
    except (ConnectionError, httpx.HTTPError) as error:
        raise Unreachable(error) from error
    except (ValueError, TypeError) as error:
        raise CallError("the answer is not Ollama's") from error
    prompt_tokens = response.prompt_eval_count or 0
    if prompt_tokens >= settings.context_tokens:
        raise CallError("the prompt was cut to fit the window: raise `context_tokens`")
    return Reply(
        response.message.content or "",
        response.done_reason if response.done else None,
        prompt_tokens + (response.eval_count or 0),
    )
