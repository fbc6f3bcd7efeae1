"""Reads the body of a trigger."""

from datetime import date
from difflib import get_close_matches
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import BadRequest

from service.config.lists import names_in
from service.config.settings import Settings
from service.pipeline.execution import PassRequest
from service.stages.digest.request import resolve
from service.stages.digest.stage import Asked


class _Body(BaseModel, extra="allow"):
    inputs: dict[str, Any] | None = None
    response_mode: Literal["blocking", "streaming"] | None = None
    user: str = ""


class _Inputs(BaseModel):
    dry_run: bool = False
    sources: list[str] = []
    digest: bool | str = Field(False, union_mode="left_to_right")
    digest_date: date | None = None


def read_request(raw: bytes, settings: Settings, today: date) -> tuple[PassRequest, bool]:
    """The pass that is asked for, and whether to stream it. Raises `BadRequest`."""
    try:
        body = _Body.model_validate_json(raw.removeprefix(b"\xef\xbb\xbf").strip() or b"{}")
        given = body.inputs or {}
        inputs = _Inputs.model_validate(_with_names(given, settings))
    except ValidationError as error:
        first = error.errors()[0]
        raise BadRequest(f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}") from None
    for key in _Inputs.model_fields.keys() & (body.model_extra or {}):
        raise BadRequest(f"{key}: put it inside `inputs`")
    # Dify ignores inputs that it does not know, but a misspelt dry run would post for real.
    for key in given.keys() - _Inputs.model_fields.keys():
        if close := get_close_matches(key[:50].lower(), _Inputs.model_fields, n=1, cutoff=0.8):
            raise BadRequest(f"inputs.{key[:50]}: unknown input; did you mean `{close[0]}`?")
    request = PassRequest(
        inputs.dry_run, tuple(inputs.sources), given, _digest(inputs, settings, today)
    )
    if complaint := request.complaint(settings):
        raise BadRequest(f"inputs.sources: {complaint}")
    return request, body.response_mode == "streaming"


def _with_names(given: dict[str, Any], settings: Settings) -> dict[str, Any]:
    if not isinstance(text := given.get("sources"), str):
        return given
    return given | {"sources": names_in(text, settings.source_names)}


def _digest(inputs: _Inputs, settings: Settings, today: date) -> Asked | None:
    if not (inputs.digest or inputs.digest_date):
        return None
    try:
        name = inputs.digest if isinstance(inputs.digest, str) else ""
        return resolve(settings, name, inputs.digest_date, today)
    except ValueError as error:
        raise BadRequest(f"inputs.digest: {error}") from None
