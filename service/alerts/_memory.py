"""Keeps the watch in the store, and in a file while the store is down."""

from contextlib import suppress

from pydantic import TypeAdapter

from service.alerts._watch import Watch
from service.config._settings import DAY_SECONDS
from service.pipeline._pass import Pass
from service.store._protocol import StoreError
from service.store._table import Table

_KEPT_SECONDS = 365 * DAY_SECONDS
_WATCHES = Table("alert", Watch)
_JSON = TypeAdapter(Watch)


def load_watch(run: Pass) -> Watch:
    watch = Watch()
    with suppress(StoreError):
        if run.took_lease:
            watch = _WATCHES.get(run.store, "watch") or watch
    with suppress(OSError, ValueError):
        aside = _JSON.validate_json(run.services.outage_file.read_bytes())
        watch.troubles |= aside.troubles
        watch.owed += [notice for notice in aside.owed if notice not in watch.owed]
    return watch


def save_watch(run: Pass, watch: Watch) -> None:
    file = run.services.outage_file
    try:
        try:
            run.commit([_WATCHES.put("watch", watch, _KEPT_SECONDS)])
        except StoreError:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_JSON.dump_json(watch))
        else:
            file.unlink(missing_ok=True)
    except OSError as error:
        run.problem(f"failed passes cannot be counted while the store is down: {error}")
