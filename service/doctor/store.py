import os
from pathlib import Path

from service.common.reasons import joined, known, phrase
from service.common.timing import Deadline
from service.config.secrets import masked_address
from service.context.wiring import Services, backend_of
from service.doctor.finding import Finding, failure
from service.store.format import check_format
from service.store.protocol import Renew, StoreError
from service.store.sqlite import SqliteStore

_FIXES = {
    "redis_login": "correct the user and password in `store.url`",
    "redis_replica": "point `store.url` at the primary, not a replica",
    "unreachable": "start Redis, or correct `store.url`",
    "redis": "check `store.url`, and the log of Redis",
    "": "point `store.url` at a file of hotbrief's own, in a folder that this user may write",
}


def check_store(services: Services, deadline: Deadline) -> Finding:
    store, url = services.store, services.settings.store.url
    backend = backend_of(services.settings, services.clock)
    file = backend.path if isinstance(backend, SqliteStore) else None
    if file and not _is_writable(file):
        return failure(phrase("{path} cannot be written", path=file), _FIXES)
    if file and not file.exists():  # opening it would create it
        return Finding("ok", phrase("SQLite; the first pass will create {path}", path=file))
    try:
        check_format(store)
        if not file:
            store.commit([Renew("doctor", 1)])  # a write, but to a key that never exists
    except StoreError as error:
        return failure(error, _FIXES, url)
    if cautions := [caution.partition(": ") for caution in store.cautions()]:
        details, _, fixes = (joined(map(known, part)) for part in zip(*cautions, strict=True))
        return Finding("warning", details, fixes)
    kind, place = ("SQLite", str(file)) if file else ("Redis", masked_address(url))
    return Finding("ok", phrase("{kind} at {place}", kind=kind, place=place))


def _is_writable(file: Path) -> bool:
    """SQLite keeps its journal beside the file."""
    folder = next(parent for parent in file.absolute().parents if os.access(parent, os.F_OK))
    is_open = folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)
    return is_open and (not file.exists() or os.access(file, os.W_OK))
