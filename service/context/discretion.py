"""Keeps private addresses from readers. An entry's link can repeat the key of its feed."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar
from urllib.parse import unquote

from scrapers.fetcher import host_of
from service.config.secrets import MASK, secrets_in, secrets_in_address
from service.config.settings import Settings

Record = TypeVar("Record")

# What is shorter, or has no digit, may be a plain word, as in `?keyword=technology`.
_UNMISTAKABLE = re.compile(r"(?=.*\d)[!-~]{12,}|[!-~]{20,}")
_HAS_LOGIN = re.compile(r"\w+://[^/?#]*@")
# Within a text, and without the mark that ends its sentence.
_ADDRESS = re.compile(r"""https?://[!#-&(-;=?-~]*[\w/=]""", re.ASCII | re.IGNORECASE)
_ADDRESS_START = re.compile("(?=https?://)", re.IGNORECASE)


class Discretion:
    def __init__(self, settings: Settings) -> None:
        self._by_host: dict[str, set[str]] = {}
        for url in filter(None, (source.url for source in settings.sources)):
            self._by_host.setdefault(host_of(url), set()).update(secrets_in_address(url))
        self._feeds = {_place(s.url) for s in settings.sources if s.url and s.kind == "feed"}
        secrets = secrets_in(settings).union(*self._by_host.values())
        plain = sorted(filter(_UNMISTAKABLE.fullmatch, secrets), key=len, reverse=True)
        self._secret = re.compile("|".join(map(re.escape, plain)) or "(?!)")

    def __call__(self, record: Record) -> Record:
        """A private link keeps only its label, and a secret or such a link in a text is masked.

        A link is a field whose name ends in `url`. Only tuples and dataclasses are looked into.
        """
        shown: Record = self._shown(record)
        return shown

    def _shown(self, value: Any, field: str = "") -> Any:
        if isinstance(value, str) and field.endswith("url"):
            return "" if self._is_private(value) else value
        if isinstance(value, str):
            return self._secret.sub(MASK, _ADDRESS.sub(self._masked, value))
        if isinstance(value, tuple):
            return tuple(map(self._shown, value))
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value))
            return replace(value, **{n: self._shown(getattr(value, n), n) for n in names})
        return value

    def _masked(self, address: re.Match[str]) -> str:
        return MASK if self._is_private(address[0]) else address[0]

    def _is_private(self, url: str) -> bool:
        """A link that shares or redirects has another within it."""
        inner = _ADDRESS_START.split(unquote(url))[2:]
        return any(map(self._gives_away, (url, *inner)))

    def _gives_away(self, url: str) -> bool:
        """On a feed's own host, even a short key does."""
        parts = set(re.split(r"[/?&=#]", url))
        return bool(
            _HAS_LOGIN.match(url)
            or self._secret.search(url)
            or not self._feeds.isdisjoint(_places_extended_by(url))
            or parts & self._by_host.get(host_of(url), set())
        )


def _places_extended_by(url: str) -> Iterator[tuple[str, str]]:
    """Its own, and those that it only adds parameters to, unless that is a site's front page."""
    yield (place := _place(url))
    host, rest = place
    yield from ((host, rest[: mark.start()].rstrip("/")) for mark in re.finditer("[?&]", rest))


def _place(url: str) -> tuple[str, str]:
    """The same with any scheme, login, fragment or escapes."""
    host_and_rest = re.split("[/?]", url.partition("#")[0].partition("://")[2], maxsplit=1)
    return host_of(url.partition("#")[0]), unquote("".join(host_and_rest[1:])).strip("/?")
