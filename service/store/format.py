"""The version of the stored records."""

from service.store.protocol import Put, Store, StoreError

_VERSION = 2
# Format 1 had strings where 2 has reasons, and strings are still read.
_READABLE = ("1", "2")
# Outlives every other key, and is written again by each pass.
FORMAT_MARK = Put("format", str(_VERSION), seconds=3650 * 86_400)
IMPORT_MARK = Put("importing", "1", FORMAT_MARK.seconds)
"""Stands from the first commit of a large import to its last."""


def check_format(store: Store, importing: bool = False) -> None:
    # A Redis Cluster passes for a plain Redis until it is asked for keys of two slots.
    found, is_partial = store.values([FORMAT_MARK.key, IMPORT_MARK.key])
    if found is not None and not found[:1].isdigit():
        found = store.reject(FORMAT_MARK.key, found)
    check_version(found or FORMAT_MARK.value, "the store")
    if is_partial and not importing:
        fix = "if `hotbrief store import` has stopped, run it again"
        raise StoreError("the store holds only a part of a backup", fix)


def check_version(found: str, holder: str) -> None:
    if found not in _READABLE:
        template, fix = "{holder} has format {n} and this version reads {own}", "upgrade hotbrief"
        raise StoreError(template, fix, holder=holder, n=found[:20], own=_VERSION)
