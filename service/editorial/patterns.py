"""Users' regular expressions, with limits on their size and their time."""

import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from service.common.reasons import N_, Fault, Invalid
from service.common.snapshot import word_cache
from service.common.titles import TITLES_CACHED, fold

MAX_SIZE = 250_000
"""Of all the patterns in a list or a file, in characters, with their repeats written out."""
_MAX_REPEATED = 20_000
_NO_ROOM = N_("{word} takes the patterns past {n:,} characters; write plain words in their place")
_REPEATS = N_("{word} repeats over {n:,} characters; lower its counts")
_SECONDS_A_TITLE = 0.1
_SECONDS_ONCE_SLOW = 0.001
# An escape, which keeps its case, or a run of characters outside ASCII.
_ESCAPE_OR_TEXT = re.compile(r"\\[\x00-\x7f]|\\?([^\x00-\x7f]+)")


class TooLarge(Fault):
    """It says which limit, and the fix. Whoever catches it supplies the `word`."""


@dataclass(unsafe_hash=True)
class Pattern:
    text: str
    """As the user wrote it."""
    size: int = field(compare=False)
    compiled: Any = field(compare=False)
    seconds: float = field(default=_SECONDS_A_TITLE, compare=False)


def compile_pattern(text: str, source: str, room: int) -> Pattern:
    """For folded titles. Raises `TooLarge` if it is beyond `room`, and ValueError."""
    import regex  # type: ignore[import-untyped]  # only now, as it takes memory

    from service.editorial.dialect import respelled

    if len(source) > room:
        raise TooLarge(_NO_ROOM, n=MAX_SIZE)
    # Folding turns （ into (, which must stay text.
    source = _ESCAPE_OR_TEXT.sub(lambda m: re.escape(fold(m[1])) if m[1] else m[0], source)
    try:
        source, repeated = respelled(source)
        if repeated > _MAX_REPEATED:
            raise TooLarge(_REPEATS, n=_MAX_REPEATED)
        if (size := len(source) + repeated) > room:
            raise TooLarge(_NO_ROOM, n=MAX_SIZE)
        return Pattern(text, size, regex.compile(source, cache_pattern=False))
    except RecursionError:
        raise Invalid("its brackets are nested too deeply") from None
    except (re.error, regex.error, OverflowError) as error:
        raise Invalid("{cause}", cause=str(getattr(error, "msg", error))) from None


class Allowance:
    """The time that one channel's patterns may take together."""

    def __init__(self, seconds: float, stop: threading.Event | None = None) -> None:
        self._seconds, self._stop = seconds, stop
        self._spent: defaultdict[str, float] = defaultdict(float)
        self.slowest = ""

    @property
    def is_spent(self) -> bool:
        return self._seconds <= 0 or bool(self._stop and self._stop.is_set())

    def spend(self, pattern: Pattern, seconds: float) -> None:
        self._seconds -= seconds
        self._spent[pattern.text] += seconds
        if self._spent[pattern.text] > self._spent[self.slowest]:
            self.slowest = pattern.text


class Search(NamedTuple):
    found: tuple[Pattern, ...]
    tried: int
    """How many of the patterns gave an answer."""
    slow: str = ""
    """Why the rest did not."""


class Patterns:
    """Remembers its answers, for the other channels and the later passes."""

    def __init__(self, patterns: tuple[Pattern, ...]) -> None:
        self._patterns = patterns
        self._known: dict[str, Search] = {}

    def search(self, title: str, allowance: Allowance) -> Search:
        """In order, as far as the first that is given up on."""
        if known := self._known.get(title):
            return known
        search = self._search(title, allowance)
        if not allowance.is_spent:
            if len(self._known) >= TITLES_CACHED:
                self._known.clear()
            self._known[title] = search
        return search

    def _search(self, title: str, allowance: Allowance) -> Search:
        found: list[Pattern] = []
        for tried, pattern in enumerate(self._patterns):
            if allowance.is_spent:
                return Search(tuple(found), tried, allowance.slowest or pattern.text)
            started = time.monotonic()
            try:
                # The timeout counts the whole process's CPU time, so other threads must wait.
                if pattern.compiled.search(title, timeout=pattern.seconds, concurrent=False):
                    found.append(pattern)
            except TimeoutError:
                # Enough for the titles that give it no trouble, which are still judged.
                pattern.seconds = _SECONDS_ONCE_SLOW
                return Search(tuple(found), tried, pattern.text)
            finally:
                allowance.spend(pattern, time.monotonic() - started)
        return Search(tuple(found), len(self._patterns))


shared_patterns = word_cache(32)(Patterns)
