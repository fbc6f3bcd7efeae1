"""Turns an edit of the settings into the next pass's `Services`."""

import logging
from dataclasses import replace
from typing import TextIO

from service.common.logs import restyle_logging
from service.common.reasons import Reason, cleaned, reason_of
from service.config.edits import Edits
from service.config.secrets import Redactor
from service.config.settings import Settings
from service.context.wiring import Services, rewire

# The socket, the console's sessions and the store's connection are made once.
_FIXED = {"server": ("host", "port", "token"), "store": ("url", "prefix")}

_log = logging.getLogger(__name__)


class Reloader:
    def __init__(self, edits: Edits, terminal: TextIO) -> None:
        self._edits, self._terminal = edits, terminal
        self._taken = edits.current

    def __call__(self, services: Services) -> Services:
        """The same object if nothing has changed."""
        if (edit := self._edits.latest()) is self._taken:
            return services
        self._taken, fault = edit, edit.fault
        # An old secret may still be valid, and a running pass may still log it.
        redact = Redactor(edit.settings, services.redact)
        restyle_logging(redact, edit.settings.log_format == "json")
        if not fault:
            try:
                return replace(self._renewed(services, edit.settings), redact=redact)
            except Exception as error:  # even a bug must not stop the passes
                _log.exception("internal error")
                fault = reason_of(error)
        template = "the last good settings stay in use, as an edit was refused: {cause}"
        bad_edit = Reason("bad_edit", template, cause=cleaned(fault, redact))
        return replace(services, redact=redact, bad_edit=bad_edit)

    def _renewed(self, services: Services, written: Settings) -> Services:
        settings, waiting = _with_fixed_values(written, services.settings)
        renewed = rewire(services, settings, self._terminal)
        _log.info("reloaded the settings")
        unapplied = None
        if keys := (*waiting, *self._edits.out_of_reach()):
            unapplied = Reason(
                "needs_restart",
                "a change to {keys:, } takes effect only after a restart",
                fix="restart `serve`",
                keys=keys,
            )
        return replace(renewed, needs_restart=unapplied)


def _with_fixed_values(written: Settings, running: Settings) -> tuple[Settings, list[str]]:
    """And the keys that were written otherwise."""
    tables, waiting = {}, []
    for table, keys in _FIXED.items():
        new = getattr(written, table)
        kept = {key: getattr(getattr(running, table), key) for key in keys}
        waiting += [f"{table}.{key}" for key in keys if getattr(new, key) != kept[key]]
        tables[table] = new.model_copy(update=kept)
    return written.model_copy(update=tables), waiting
