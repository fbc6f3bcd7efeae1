"""Keeps the watch in the store; failing that in a file; and failing that in memory and a tally."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from service.common.reasons import Reason
from service.config.settings import DAY_SECONDS
from service.context.log import PASSES
from service.context.run import Pass
from service.stages.alert.state import AlertState
from service.stages.alert.tally import read_tally, write_tally
from service.store.protocol import Store, StoreError, Write
from service.store.table import Table

_KEPT_SECONDS = 365 * DAY_SECONDS
_STATES = Table("alert", AlertState)
_JSON = TypeAdapter(AlertState)
# What could not even be written to its file lasts at least as long as the process.
_unwritten: dict[Path, bytes] = {}


def stored_state(store: Store) -> AlertState:
    return _STATES.get(store, "watch") or AlertState()


def load_state(run: Pass) -> AlertState:
    state, file = AlertState(), run.services.outage_file
    with suppress(StoreError):
        if run.took_lease:
            state = stored_state(run.store)
    with suppress(OSError, ValueError):
        aside = _JSON.validate_json(_unwritten.get(file) or file.read_bytes())
        state.troubles |= aside.troubles
        state.owed += [notice for notice in aside.owed if notice not in state.owed]
        state.last_pass = aside.last_pass or state.last_pass
    if file not in _unwritten and (tally := read_tally(file)):
        state.troubles[PASSES] = tally
    return state


def save_state(run: Pass, state: AlertState, along: Sequence[Write] = ()) -> bool:
    """Whether the next pass will know how many have failed."""
    file = run.services.outage_file
    _unwritten.pop(file, None)
    try:
        run.commit([_STATES.put("watch", state, _KEPT_SECONDS), *along])
    except StoreError:
        return _save_aside(run, state, file)
    with suppress(OSError):
        write_tally(file, None)
        file.unlink()
    return True


def _save_aside(run: Pass, state: AlertState, file: Path) -> bool:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_JSON.dump_json(state))
        write_tally(file, None)
    except OSError as error:
        _unwritten[file] = _JSON.dump_json(state)
        template = "faults cannot be noted in a file while the store is down: {why}"
        run.log.problem(Reason("unwritable", template, why=str(error)))
    else:
        return True
    incident = state.troubles.get(PASSES)
    if incident and state.is_unheard(run.settings.alerts.routes):
        incident = replace(incident, told_at=None)  # the notice may end with this process
    with suppress(OSError):
        write_tally(file, incident)
        return True
    return not run.services.is_one_off
