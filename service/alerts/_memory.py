"""Keeps the watch in the store, and in a file while the store is down."""

from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from service.alerts._watch import Watch
from service.config._settings import DAY_SECONDS
from service.pipeline._pass import Pass
from service.store._protocol import Store, StoreError
from service.store._table import Table

_KEPT_SECONDS = 365 * DAY_SECONDS
_WATCHES = Table("alert", Watch)
_JSON = TypeAdapter(Watch)
# What could not even be written to its file lasts at least as long as the process.
_unwritten: dict[Path, bytes] = {}


def stored_watch(store: Store) -> Watch:
    return _WATCHES.get(store, "watch") or Watch()


def load_watch(run: Pass) -> Watch:
    watch = Watch()
    with suppress(StoreError):
        if run.took_lease:
            watch = stored_watch(run.store)
    with suppress(OSError, ValueError):
        file = run.services.outage_file
        aside = _JSON.validate_json(_unwritten.get(file) or file.read_bytes())
        watch.troubles |= aside.troubles
        watch.owed += [notice for notice in aside.owed if notice not in watch.owed]
    return watch


def save_watch(run: Pass, watch: Watch) -> None:
    file = run.services.outage_file
    _unwritten.pop(file, None)
    try:
        try:
            run.commit([_WATCHES.put("watch", watch, _KEPT_SECONDS)])
        except StoreError:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_JSON.dump_json(watch))
        else:
            with suppress(FileNotFoundError, NotADirectoryError):
                file.unlink()
    except OSError as error:
        _unwritten[file] = _JSON.dump_json(watch)
        run.problem(f"faults are counted only in memory while the store is down: {error}")
