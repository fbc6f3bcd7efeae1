"""The task of writing a brief from numbered evidence."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from prompts.prompt import Prompt
from prompts.wording import Wording

_MAX_POINTS = 4
_MAX_SOURCES = 3
_LONGEST_HEADLINE = 120
# A clause that names a question, and says only that the writer does not know.
_UNKNOWN = re.compile(
    r"\D{0,16}(?:未知|不详|未提及|未说明|未交代)|证据.{0,2}[未没]有?(?:提|说明|交代|给出)\D*"
    r"|(?:(?:(?!and )[a-z']+ ){1,6}(?:is|are|was|remains?) (?:still )?)?"
    r"(?:unknown|not (?:known|stated|specified|mentioned))",
    re.IGNORECASE,
)


class Brief(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    summary: str = Field(min_length=1)
    why: str = ""
    points: tuple[str, ...] = ()
    sources: tuple[int, ...] = Field(min_length=1)
    headline: str = ""

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        given = {name: value for name, value in fields.items() if value is not None}
        # A brief is worth keeping without its headline.
        return given if isinstance(given.get("headline"), str) else given | {"headline": ""}


def says_nothing(text: str) -> bool:
    """Such as 原因未知, or the "…" that a small model copies from the wording's example."""
    clauses = (part.strip() for part in re.split("[，；。,;.]", text) if _has_words(part))
    return all(map(_UNKNOWN.fullmatch, clauses))


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def brief_prompt(
    headlines: Sequence[str], evidence: Sequence[dict[str, str]], today: str, wording: Wording
) -> Prompt[Brief]:
    numbered = [{"number": number, **entry} for number, entry in enumerate(evidence, 1)]
    data = {"today": today, "headlines": list(headlines), "evidence": numbered}
    return Prompt(
        task="brief",
        version=2,
        tier="heavy",
        system=wording.system("brief", styled=True),
        data=json.dumps(data, ensure_ascii=False),
        schema=_schema(len(evidence)),
        temperature=0.2,
        max_tokens=1000,
        parse=_parse,
    )


def repair_prompt(
    first: Prompt[Brief], rejected: Brief, faults: Sequence[str], wording: Wording
) -> Prompt[Brief]:
    """The faults quote the model, so they too travel as data."""
    data = json.loads(first.data) | {"rejected": rejected.model_dump(), "faults": list(faults)}
    return replace(
        first,
        task="repair",
        system=f"{first.system}\n{wording.text('repair')}",
        data=json.dumps(data, ensure_ascii=False),
        temperature=0,
    )


def _schema(evidence_count: int) -> dict[str, Any]:
    # The bounds keep a small model from looping or citing what is not there. They cut
    # mid-sentence, so they lie well beyond the lengths that the wording asks for.
    def text(longest: int) -> dict[str, Any]:
        return {"type": "string", "maxLength": longest}

    number = {"type": "integer", "enum": list(range(1, evidence_count + 1))}
    properties = {
        "summary": text(450),
        "why": text(250),
        "points": {"type": "array", "items": text(180), "maxItems": _MAX_POINTS},
        "sources": {"type": "array", "items": number, "minItems": 1, "maxItems": _MAX_SOURCES},
        "headline": text(_LONGEST_HEADLINE + 30),
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _parse(answer: str) -> Brief:
    try:
        brief = Brief.model_validate_json(answer)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "not a JSON object"
        ) from None
    if not _has_words(brief.summary):
        raise ValueError("the summary says nothing")
    points = tuple(dict.fromkeys(filterfalse(says_nothing, brief.points)))[:_MAX_POINTS]
    why = "" if says_nothing(brief.why) else brief.why
    is_headline = len(brief.headline) <= _LONGEST_HEADLINE and not says_nothing(brief.headline)
    headline = brief.headline if is_headline else ""
    # Cut before the check, so that whatever supports the brief is among the post's links.
    sources = tuple(dict.fromkeys(brief.sources))[:_MAX_SOURCES]
    return Brief(summary=brief.summary, why=why, points=points, sources=sources, headline=headline)
