"""Every setting as it takes effect, with where it came from. Secrets are masked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any, cast

from pydantic import BaseModel, SecretStr

from service.config.load import Written, key_at
from service.config.secrets import MASK, SECRET_NAME, Redactor, masked_address
from service.config.settings import Settings

DEFAULT = "default"
_Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Setting:
    key: str
    value: object
    origin: str
    """`default`, `file`, or a variable's name."""


def effective(settings: Settings, written: Written) -> list[Setting]:
    redact = Redactor(settings)
    return [
        Setting(key_at(place), _shown(value, redact), _origin(place, written))
        for place, value in _leaves(settings, ())
    ]


def _leaves(value: object, place: _Place) -> Iterator[tuple[_Place, object]]:
    match value:
        case BaseModel() | dict() if value:
            for key in value if isinstance(value, dict) else type(value).model_fields:
                inner = value[key] if isinstance(value, dict) else getattr(value, key)
                yield from _leaves(inner, (*place, key))
        case (BaseModel(), *_):
            for index, entry in enumerate(value):
                yield from _leaves(entry, (*place, index))
        # `extra_body` is free-form, so only a name can tell a secret there.
        case str() if "extra_body" in place and SECRET_NAME.search(str(place[-1])):
            yield place, SecretStr(value)
        case _:
            yield place, value


def _shown(value: object, redact: Redactor) -> object:
    match value:
        case SecretStr():
            return MASK if value else ""
        case str():
            return redact(masked_address(value)) if "://" in value else value
        case tuple() | list():
            return [_shown(inner, redact) for inner in value]
        case None | int() | float() | dict():
            return value
    return str(value)


def _origin(place: _Place, written: Written) -> str:
    try:
        reduce(getitem, place, cast(Any, written.values))
    except LookupError:
        return DEFAULT
    # A variable may set this value, a whole table around it, or one entry within it.
    for name, keys in reversed(written.variables.items()):
        if all(key == str(step).lower() for key, step in zip(keys, place, strict=False)):
            return name
    return "file"
