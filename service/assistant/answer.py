"""What a tool gives back: a query's result, cut to fit a model's context, and a note on it."""

from collections import Counter
from dataclasses import fields, is_dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field
from pydantic_core import to_json

from scrapers.text import one_line
from service.common.reasons import Text

Found = TypeVar("Found")

_LONGEST_TEXT = 1000
_LONGEST_RESULT = 30_000


class Answer(BaseModel, Generic[Found]):
    note: str = Field(description="How fresh the result is, and what is missing from it.")
    result: Found


def answer(found: Found, *notes: Text) -> Answer[Found]:
    """`found` must be discreet already, for a cut could hide a secret from the mask."""
    result, left_out = _with_short_texts(found), Counter[str]()
    while _length(result) > _LONGEST_RESULT:
        result = _with_fewer_rows(result, left_out)
    cuts = (f"The last {n} rows of `{field}` did not fit." for field, n in left_out.items())
    return Answer(note=" ".join(map(str, filter(None, (*notes, *cuts)))), result=result)


def more(total: int, limit: int, what: str) -> str:
    return f"There are {total - limit} more {what} beyond `limit`." if total > limit else ""


def _with_short_texts(value: Any, field: str = "") -> Any:
    if isinstance(value, str) and field.endswith("url"):  # a part of a link leads nowhere
        return value if len(value) <= _LONGEST_TEXT else ""
    if isinstance(value, str):
        return one_line(value, _LONGEST_TEXT)
    if isinstance(value, tuple):
        return tuple(map(_with_short_texts, value))
    if is_dataclass(value) and not isinstance(value, type):
        names = (each.name for each in fields(value))
        return replace(value, **{n: _with_short_texts(getattr(value, n), n) for n in names})
    return value


def _with_fewer_rows(record: Any, left_out: Counter[str]) -> Any:
    """In its longest field."""
    field = max(vars(record), key=lambda name: _length(getattr(record, name)))
    if is_dataclass(part := getattr(record, field)):
        return replace(record, **{field: _with_fewer_rows(part, left_out)})
    kept = len(part) * 9 // 10
    left_out[field] += len(part) - kept
    return replace(record, **{field: part[:kept]})


def _length(value: object) -> int:
    return len(to_json(value).decode())
