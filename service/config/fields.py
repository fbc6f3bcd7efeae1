"""The kinds of value that settings have. A validator's message states the fix."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    model_validator,
)

from service.common.reasons import Invalid, Reason, phrase
from service.config.lists import entries_of


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise KeyFault(key, "unknown key; {hint}", hint=suggestion(key, cls.model_fields))
        return values


class KeyFault(Invalid):
    """A section's complaint about one of its keys."""

    def __init__(self, key: str, template: str, /, **values: Any) -> None:
        super().__init__(template, **values)
        self.key = key


def suggestion(word: str, known: Iterable[str], most: int | None = None) -> Reason:
    """It lists at `most` so many."""
    known = tuple(known)
    if close := get_close_matches(word, known, n=1):
        return phrase("did you mean `{word}`?", word=close[0])
    listed = known[:most]
    return phrase("use one of: {words:, }", words=listed + ("…",) * (listed != known))


def one_of(known: Iterable[str]) -> Callable[[str], str]:
    def check(word: str) -> str:
        if (word := _folded(word)) not in known:
            raise Invalid("`{word}` is not known; {hint}", word=word, hint=suggestion(word, known))
        return word

    return check


def address(*schemes: str) -> Callable[[str], str]:
    def check(url: str) -> str:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not url.isprintable():
            template = "write an address that starts with {starts: or } and names a host"
            raise Invalid(template, starts=tuple(f"{scheme}://" for scheme in schemes))
        return parts.scheme + url[len(parts.scheme) :]

    return check


def _header_value(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[ -~]*", secret.get_secret_value()):
        raise Invalid("use printable ASCII on one line; check what was pasted")
    return secret


def _chat(chat: str) -> str:
    if not re.fullmatch(r"@\w+|-?\d+", chat, re.ASCII):
        raise Invalid('write "@channel_name" or a numeric id such as "-1001234567890"')
    return chat


def _name(name: str) -> str:
    if not re.fullmatch(r"[^,\x00-\x1f\x7f]+", name):
        raise Invalid("write a name that is not empty, on one line and without a comma")
    return name


@cache
def _zone_name(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        raise Invalid("`{name}` is not a time zone; write one such as Asia/Shanghai", name=name)
    return zones[name.lower()]


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()


def _listed(value: Any) -> Any:
    return entries_of(value) if isinstance(value, str) else value


Folded = BeforeValidator(lambda value: _folded(value) if isinstance(value, str) else value)
Listed = BeforeValidator(_listed)
_Optional = BeforeValidator(lambda value: value if value != "" else None)

Url = Annotated[str, AfterValidator(address("http", "https"))]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]
_ProxyUrl = Annotated[str, AfterValidator(address("http", "https", "socks5", "socks5h"))]
Proxy = Annotated[_ProxyUrl | None, _Optional]
Secret = Annotated[SecretStr, BeforeValidator(str), AfterValidator(_header_value)]
Chat = Annotated[Annotated[str, AfterValidator(_chat)] | None, _Optional]
Name = Annotated[str, AfterValidator(_name)]
Zone = Annotated[str, AfterValidator(_zone_name)]
Language = Annotated[Literal["zh", "en"], Folded]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(gt=0)]
Weight = Annotated[float, Field(ge=0, le=100)]
Pause = Annotated[float, Field(ge=0, le=86_400)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]

NO_SECRET = SecretStr("")
