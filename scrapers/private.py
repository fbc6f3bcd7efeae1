"""Loads a user's scraper, whose functions then run only in the worker."""

import json
import runpy
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar, cast

from scrapers.errors import ScrapeError, TooSlow
from scrapers.isolation import isolated
from scrapers.page import Page
from scrapers.scraper import Lookup, Route, Scraper

Result = TypeVar("Result")

_CALL_SECONDS = 2
"""Unless the caller gives a limit. `lookup` has no more, as it runs for many rows."""
# Each row would cost the pass as much again.
_SLOW_LOOKUP_RESTS_SECONDS = 300


@cache
def load_scraper(module: str) -> Scraper:
    """The `SCRAPER` of a .py file or an importable module. Raises ValueError."""
    scraper, proxy = _loaded(module), _Proxy(module)
    return replace(
        scraper,
        parse=proxy.parse,
        routes=[proxy.route(number, route) for number, route in enumerate(scraper.routes)],
        lookup=scraper.lookup if scraper.lookup in (None, Lookup) else proxy.lookup,
    )


def within(seconds: float, function: Callable[[float], Result]) -> Callable[[float], Result]:
    """A route's `query` or `post`, stopped after that long if it is a private scraper's."""
    return replace(function, seconds=seconds) if isinstance(function, _Apart) else function


@cache
def _loaded(module: str) -> Scraper:
    try:
        names = runpy.run_path(module) if module.endswith(".py") else vars(import_module(module))
    except Exception as error:  # whatever the user's code raises
        raise ValueError(f"{module} cannot be loaded: {type(error).__name__}: {error}") from None
    if not isinstance(scraper := names.get("SCRAPER"), Scraper):
        raise ValueError(f"{module} must set SCRAPER = Scraper(...)")
    return scraper


@dataclass(frozen=True)
class _Apart:
    """Calls one of a module's functions in the worker, and names it in any fault."""

    name: str
    function: Callable[[Any], Any]
    seconds: float | None = None

    def __call__(self, argument: Any) -> Any:
        try:
            return isolated(partial(self._in_worker, argument), self.seconds or _CALL_SECONDS)
        except TooSlow as error:
            raise TooSlow(error.seconds, self.name) from None

    def _in_worker(self, argument: Any) -> Any:
        try:
            return self.function(argument)
        except (ScrapeError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            template = "its `{function}` failed: {error}"
            raise ScrapeError(template, function=self.name, error=repr(error)) from None


def _plain(value: object) -> Any:
    """As it would be sent: the module's own types, such as an Enum, cannot leave the worker."""
    return json.loads(json.dumps(value))


class _Proxy:
    """Stands for a module's functions, which do not pickle: the worker loads the module too."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._fault = ""
        self._lookup_rests_until = 0.0

    def __getstate__(self) -> tuple[str, list[str]]:
        return self._module, sys.path

    def __setstate__(self, state: tuple[str, list[str]]) -> None:
        """In the worker, before the job's time runs."""
        self._module, sys.path[:] = state
        self._fault = ""
        try:
            _loaded(self._module)
        except ValueError as error:  # it has been changed since the start
            self._fault = str(error)

    def route(self, number: int, route: Route) -> Route:
        query, post = (
            _Apart(name, partial(self._of_route, number, name)) for name in ("query", "post")
        )
        return replace(route, query=route.query and query, post=route.post and post)

    def parse(self, page: Page) -> Any:
        return self._scraper().parse(page)

    def lookup(self, url: str) -> Lookup | None:
        if time.monotonic() < self._lookup_rests_until:
            return None
        try:
            return cast(Lookup | None, _Apart("lookup", self._lookup)(url))
        except TooSlow:
            self._lookup_rests_until = time.monotonic() + _SLOW_LOOKUP_RESTS_SECONDS
            raise

    def _scraper(self) -> Any:
        if self._fault:
            raise ScrapeError(self._fault)
        return _loaded(self._module)

    def _of_route(self, number: int, name: str, now: float) -> Any:
        return _plain(getattr(self._scraper().routes[number], name)(now))

    def _lookup(self, url: str) -> Lookup | None:
        if not (found := self._scraper().lookup(url)):
            return None
        parse = found.parse and partial(self._parse_text, url)
        return Lookup(str(found.url or ""), headers=_plain(dict(found.headers)), parse=parse)

    def _parse_text(self, url: str, page: Page) -> Any:
        return self._scraper().lookup(url).parse(page)
