"""Tells hotbrief's keys from another program's under the same prefix, by their shape."""

import re

SHAPES_KEY = "hotbrief-shapes"
"""The index of the shapes that have been written."""
_HASHED = (
    "article brief checkpoint engine event health item label needs outage pace report search seen"
    " step"
)
_SINGLE = "bare calls editions events format lease ledger orders reports"
_NAMED = (
    "alert channel edition event ids moved passes pause posts queue refused roster tokens totals"
    " work"
)
UNRECORDED_SHAPES = frozenset(
    (
        *(f"{kind}:#" for kind in _HASHED.split()),
        *(f"{kind}:*" for kind in _NAMED.split()),
        *_SINGLE.split(),
    )
)
"""Those from before shapes were recorded. New kinds of key need no entry."""
_SHAPE = re.compile(r"([^:]*)(:([0-9a-f]{8})?)?")


def shape_of(key: str) -> str:
    """`item:#` for a kind with a hash, `queue:*` for one with a name, or `ledger`."""
    match = _SHAPE.match(key)
    assert match
    return match[1] + (":#" if match[3] else ":*" if match[2] else "")
