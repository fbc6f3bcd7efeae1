"""Keeps the watch in the store, and in a file while the store is down."""

from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from service.common.reasons import Reason
from service.config.settings import DAY_SECONDS
from service.context.run import Pass
from service.stages.alert.state import AlertState
from service.store.protocol import Store, StoreError
from service.store.table import Table

_KEPT_SECONDS = 365 * DAY_SECONDS
_STATES = Table("alert", AlertState)
_JSON = TypeAdapter(AlertState)
# What could not even be written to its file lasts at least as long as the process.
_unwritten: dict[Path, bytes] = {}


def stored_state(store: Store) -> AlertState:
    return _STATES.get(store, "watch") or AlertState()


def load_state(run: Pass) -> AlertState:
    state = AlertState()
    with suppress(StoreError):
        if run.took_lease:
            state = stored_state(run.store)
    with suppress(OSError, ValueError):
        file = run.services.outage_file
        aside = _JSON.validate_json(_unwritten.get(file) or file.read_bytes())
        state.troubles |= aside.troubles
        state.owed += [notice for notice in aside.owed if notice not in state.owed]
    return state


def save_state(run: Pass, state: AlertState) -> None:
    file = run.services.outage_file
    _unwritten.pop(file, None)
    try:
        try:
            run.commit([_STATES.put("watch", state, _KEPT_SECONDS)])
        except StoreError:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_JSON.dump_json(state))
        else:
            with suppress(FileNotFoundError, NotADirectoryError):
                file.unlink()
    except OSError as error:
        _unwritten[file] = _JSON.dump_json(state)
        template = "faults are counted only in memory while the store is down: {why}"
        run.log.problem(Reason("unwritable", template, why=str(error)))
