"""The tasks of writing a digest: a line for each item of a section, and the key points."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from prompts.prompt import Prompt
from prompts.wording import Wording

POINTS = 3
POINT_LENGTH = 50


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    item: int
    text: str
    sources: tuple[int, ...] = ()


class Lines(BaseModel):
    lines: tuple[Line, ...]


def section_prompt(
    items: Sequence[Mapping[str, object]], today: str, wording: Wording
) -> Prompt[Lines]:
    """Each item has `headlines` and numbered `evidence`, and perhaps `rejected` and `faults`."""
    numbers = {"type": "array", "items": {"type": "integer"}, "minItems": 1, "maxItems": 2}
    fields = {"text": {"type": "string", "maxLength": 400}, "sources": numbers}
    return _prompt("section", items, len(items), fields, today, wording)


def points_prompt(
    items: Sequence[Mapping[str, object]], today: str, wording: Wording
) -> Prompt[Lines]:
    """Each item has `headlines`, and perhaps a `text`."""
    # Well past the limit, which code checks: a schema would cut mid-word.
    fields = {"text": {"type": "string", "maxLength": 3 * POINT_LENGTH}}
    return _prompt("points", items, min(POINTS, len(items)), fields, today, wording)


def _prompt(
    task: str,
    items: Sequence[Mapping[str, object]],
    count: int,
    fields: Mapping[str, object],
    today: str,
    wording: Wording,
) -> Prompt[Lines]:
    numbered = [{"item": number, **item} for number, item in enumerate(items, 1)]
    line = _object(item={"type": "integer", "enum": list(range(1, len(items) + 1))}, **fields)
    return Prompt(
        task=task,
        version=1,
        tier="heavy",
        system=wording.system(task, styled=True),
        data=json.dumps({"today": today, "items": numbered}, ensure_ascii=False),
        schema=_object(
            lines={"type": "array", "items": line, "minItems": count, "maxItems": count}
        ),
        temperature=0.2,
        max_tokens=100 + 300 * count,
        parse=_parse,
    )


def _object(**properties: object) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _parse(answer: str) -> Lines:
    try:
        return Lines.model_validate_json(answer)
    except ValidationError:
        raise ValueError("not a list of lines") from None
