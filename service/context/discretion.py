"""Keeps private addresses from readers. An entry's link can repeat the key of its feed."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from scrapers.fetcher import host_of
from service.config.secrets import MASK, secrets_in, secrets_in_address
from service.config.settings import Settings

Record = TypeVar("Record")

# What is shorter, or has no digit, may be a plain word, as in `?keyword=technology`.
_UNMISTAKABLE = re.compile(r"(?=.*\d)[!-~]{12,}|[!-~]{20,}")
_HAS_LOGIN = re.compile(r"\w+://[^/?#]*@")


class Discretion:
    def __init__(self, settings: Settings) -> None:
        self._by_host: dict[str, set[str]] = {}
        for url in filter(None, (source.url for source in settings.sources)):
            self._by_host.setdefault(host_of(url), set()).update(secrets_in_address(url))
        self._feeds = {source.url for source in settings.sources if source.kind == "feed"}
        secrets = secrets_in(settings).union(*self._by_host.values())
        plain = sorted(filter(_UNMISTAKABLE.fullmatch, secrets), key=len, reverse=True)
        self._secret = re.compile("|".join(map(re.escape, plain)) or "(?!)")

    def __call__(self, record: Record) -> Record:
        """A private link keeps only its label, and a secret in the text is masked."""
        shown: Record = self._shown(record)
        return shown

    def _shown(self, value: Any, field: str = "") -> Any:
        if isinstance(value, str) and field.endswith("url"):
            return "" if self._is_private(value) else value
        if isinstance(value, str):
            return self._secret.sub(MASK, value)
        if isinstance(value, tuple):
            return tuple(map(self._shown, value))
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value))
            return replace(value, **{n: self._shown(getattr(value, n), n) for n in names})
        return value

    def _is_private(self, url: str) -> bool:
        """On a feed's own host, even a short key gives it away."""
        parts = set(re.split(r"[/?&=#]", url))
        return bool(
            _HAS_LOGIN.match(url)
            or self._secret.search(url)
            or url.partition("#")[0] in self._feeds
            or parts & self._by_host.get(host_of(url), set())
        )
