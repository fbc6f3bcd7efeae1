"""The tasks of writing a digest: a line for each item, the key points, and a section's overview."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from prompts.prompt import Prompt
from prompts.wording import Wording

POINTS = 3
POINT_LENGTH = 50
SENTENCE_LENGTH = 400
_ITEMS_PER_SENTENCE = 4
_USUAL_SENTENCE = {"zh": 50, "en": 120}
_LETTERS_PER_WORD = 6


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    item: int
    text: str
    sources: tuple[int, ...] = ()


class Lines(BaseModel):
    lines: tuple[Line, ...]


class _Sentence(BaseModel):
    text: str
    items: tuple[int, ...] | None = None


class _Overview(BaseModel):
    sentences: tuple[_Sentence, ...]


def section_prompt(
    items: Sequence[Mapping[str, object]], today: str, wording: Wording
) -> Prompt[Lines]:
    """Each item has `headlines` and numbered `evidence`, and perhaps `rejected` and `faults`."""
    numbers = {"type": "array", "items": {"type": "integer"}, "minItems": 1, "maxItems": 2}
    fields = {"text": {"type": "string", "maxLength": SENTENCE_LENGTH}, "sources": numbers}
    return _prompt("section", items, len(items), fields, today, wording)


def points_prompt(
    items: Sequence[Mapping[str, object]], today: str, wording: Wording
) -> Prompt[Lines]:
    """Each item has `headlines`, and perhaps a `text`."""
    # Well past the limit, which code checks: a schema would cut mid-word.
    fields = {"text": {"type": "string", "maxLength": 3 * POINT_LENGTH}}
    return _prompt("points", items, min(POINTS, len(items)), fields, today, wording)


def overview_prompt(
    section: str,
    items: Sequence[Mapping[str, object]],
    characters: int,
    today: str,
    wording: Wording,
    faults: Sequence[str] = (),
) -> Prompt[Lines]:
    """Each line of the answer is a sentence, whose `sources` are items."""
    # Models count sentences and words far better than characters.
    count = -(-characters // _USUAL_SENTENCE[wording.language])
    length = {"characters": characters, "sentences": count}
    if wording.language == "en":
        length["words"] = characters // _LETTERS_PER_WORD
    number = {"type": "integer", "enum": list(range(1, len(items) + 1))}
    sentence = _object(
        text={"type": "string", "maxLength": SENTENCE_LENGTH},
        items={"type": "array", "items": number, "minItems": 1, "maxItems": _ITEMS_PER_SENTENCE},
    )
    data = {"today": today, "section": section, "length": length, "items": _numbered(items)}
    return Prompt(
        task="overview",
        version=1,
        tier="heavy",
        system=wording.system("overview", styled=True),
        data=json.dumps(data | ({"faults": faults} if faults else {}), ensure_ascii=False),
        schema=_object(
            sentences={"type": "array", "items": sentence, "minItems": 1, "maxItems": 3 * count}
        ),
        temperature=0.2,
        # An answer that is cut off is lost whole, so there is room for twice the length.
        max_tokens=200 + 20 * count + characters * (2 if wording.language == "zh" else 1),
        parse=_parse_overview,
    )


def _prompt(
    task: str,
    items: Sequence[Mapping[str, object]],
    count: int,
    fields: Mapping[str, object],
    today: str,
    wording: Wording,
) -> Prompt[Lines]:
    line = _object(item={"type": "integer", "enum": list(range(1, len(items) + 1))}, **fields)
    return Prompt(
        task=task,
        version=1,
        tier="heavy",
        system=wording.system(task, styled=True),
        data=json.dumps({"today": today, "items": _numbered(items)}, ensure_ascii=False),
        schema=_object(
            lines={"type": "array", "items": line, "minItems": count, "maxItems": count}
        ),
        temperature=0.2,
        max_tokens=100 + 300 * count,
        parse=_parse,
    )


def _numbered(items: Sequence[Mapping[str, object]]) -> list[dict[str, object]]:
    return [{"item": number, **item} for number, item in enumerate(items, 1)]


def _object(**properties: object) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _parse(answer: str) -> Lines:
    try:
        return Lines.model_validate_json(answer)
    except ValidationError:
        raise ValueError("not a list of lines") from None


def _parse_overview(answer: str) -> Lines:
    try:
        written = enumerate(_Overview.model_validate_json(answer).sentences, 1)
    except ValidationError:
        raise ValueError("not a list of sentences") from None
    return Lines(lines=tuple(Line(item=n, text=s.text, sources=s.items or ()) for n, s in written))
