"""Keeps the configured secrets out of logs, reports and alerts."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from pydantic import BaseModel, SecretStr

from service.config.settings import Settings

_CREDENTIAL = re.compile(r"://(?:[^/:]*:)?([^/]+)@")
SECRET_NAME = re.compile("key|code|token|secret|pass|auth|sig", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(rf"(?:{SECRET_NAME.pattern})\w*=([^&]+)", re.IGNORECASE)
# A private feed often has its key in the path, under no name.
_OPAQUE = re.compile(r"(?<!/)[/=]((?=[\w-]*\d)[\w-]{20,})", re.ASCII)
_IN_ADDRESSES = (_CREDENTIAL, _SECRET_PARAMETER, _OPAQUE)
MASK = "***"
# Masking anything shorter would garble ordinary words.
_SHORTEST = 4


class Redactor:
    def __init__(self, settings: Settings, earlier: "Redactor | None" = None) -> None:
        found = secrets_in(settings) | (earlier._found if earlier else set())
        self._found: set[str] = found
        secrets = sorted((s for s in found if len(s) >= _SHORTEST), key=len, reverse=True)
        # In any letter case, because libraries re-case the errors that they pass on.
        self._pattern = re.compile("|".join(map(re.escape, secrets)) or "(?!)", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text)


def secrets_in(settings: Settings) -> set[str]:
    """Each as written, and as an address would spell it."""
    return {form for s in _secrets(settings) for form in (s, quote(s, safe=""), unquote(s))}


def secrets_in_address(url: str) -> list[str]:
    return [secret for pattern in _IN_ADDRESSES for secret in pattern.findall(url)]


def masked_address(url: str) -> str:
    """By its shape, and so even where a secret is too short for the `Redactor`."""
    for pattern in _IN_ADDRESSES:
        url = pattern.sub(_without_group, url)
    return url


def _without_group(found: re.Match[str]) -> str:
    text = found.string
    return text[found.start() : found.start(1)] + MASK + text[found.end(1) : found.end()]


def _secrets(value: object) -> Iterator[str]:
    match value:
        case SecretStr():
            secret = value.get_secret_value()
            yield secret
            # A server may echo one cookie of several, or a bot token without its number.
            yield from re.findall(r"[=:]([^;\s]{8,})", secret)
            if "://" in secret:  # or the token in a bot's address
                yield from _OPAQUE.findall(secret)
        case BaseModel():
            yield from _secrets(tuple(vars(value).values()))
        case tuple():
            for inner in value:
                yield from _secrets(inner)
        case str() if "://" in value:
            yield from _CREDENTIAL.findall(value)
            yield from _SECRET_PARAMETER.findall(value)
