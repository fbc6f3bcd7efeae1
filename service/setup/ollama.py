import threading
from functools import partial
from math import inf

from pydantic import BaseModel, ValidationError

from service.common.calls import CallError, call, client_options, request_json
from service.common.timing import Deadline

_TIMEOUT_SECONDS = 5


class _Model(BaseModel):
    name: str


class _Tags(BaseModel):
    models: list[_Model] | None


def pulled_models(url: str) -> list[str]:
    """Raises `CallError`."""
    asking = partial(request_json, client_options(None, ""), "GET", f"{url}/api/tags")
    answer = call(asking, _TIMEOUT_SECONDS, Deadline(inf, threading.Event()))
    try:
        return [model.name for model in _Tags.model_validate(answer).models or ()]
    except ValidationError:
        raise CallError("the answer is not Ollama's") from None
