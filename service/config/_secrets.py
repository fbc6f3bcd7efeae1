"""Keeps the configured secrets out of logs, reports and alerts."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from pydantic import BaseModel, SecretStr

from service.config._settings import Settings

_CREDENTIAL = re.compile(r"://(?:[^/:]*:)?([^/]+)@")
_SECRET_PARAMETER = re.compile(r"(?:key|code|token|secret|pass|auth|sig)\w*=([^&]+)", re.IGNORECASE)
# Masking anything shorter would garble ordinary words.
_SHORTEST = 4


class Redactor:
    def __init__(self, settings: Settings) -> None:
        found = {form for s in _secrets(settings) for form in (s, quote(s, safe=""), unquote(s))}
        secrets = sorted((s for s in found if len(s) >= _SHORTEST), key=len, reverse=True)
        # In any letter case, because libraries re-case the errors that they pass on.
        self._pattern = re.compile("|".join(map(re.escape, secrets)) or "(?!)", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        return self._pattern.sub("***", text)


def _secrets(value: object) -> Iterator[str]:
    match value:
        case SecretStr():
            secret = value.get_secret_value()
            yield secret
            # A server may echo one cookie of several, or a bot token without its number.
            yield from re.findall(r"[=:]([^;\s]{8,})", secret)
        case BaseModel():
            yield from _secrets(tuple(vars(value).values()))
        case tuple():
            for inner in value:
                yield from _secrets(inner)
        case str() if "://" in value:
            yield from _CREDENTIAL.findall(value)
            yield from _SECRET_PARAMETER.findall(value)
