"""Finds a setting's line, which the TOML parser does not keep."""

import re
import tomllib
from bisect import bisect_left
from contextlib import suppress
from typing import Any

_MAY_BEGIN_A_SETTING = re.compile(r"""\s*(\[|("[^"]*"|'[^']*'|[\w. -])+=)""")


def line_of(key: str, text: str) -> int | None:
    """Where `sources[0].url` is set or, if it is not, the nearest table around it."""
    steps, lines = re.findall(r"[^.\[\]]+", key.lower()), re.split(r"\r?\n", text)
    starts = [at for at, line in enumerate(lines) if _MAY_BEGIN_A_SETTING.match(line)]
    ends = [*starts[1:], len(lines)]

    def depth_by(last: int) -> int:
        """How many of the steps the text has made by the end of that setting."""
        for end in ends[last:]:  # further, if that is within a value of several lines
            with suppress(tomllib.TOMLDecodeError):
                return _depth(tomllib.loads("\n".join(lines[:end])), steps)
        return 0

    if not (starts and (depth := depth_by(len(starts) - 1))):
        return None
    return starts[bisect_left(range(len(starts)), depth, key=depth_by)] + 1


def _depth(value: Any, steps: list[str]) -> int:
    for depth, step in enumerate(steps):
        if not isinstance(value, dict | list):
            return depth
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        value = {str(name).strip().lower(): inner for name, inner in entries}.get(step)
        if value is None:
            return depth
    return len(steps)
