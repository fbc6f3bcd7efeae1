"""The operator's pause. It is set without the passes' lease, so that it reaches a running pass."""

from dataclasses import dataclass

from service.common.reasons import Reason
from service.store.protocol import Put, Store
from service.store.table import Table

HELD_BY_PAUSE = Reason("paused", "the operator has paused posting")
RESUME_FIX = "resume first, with /resume in the alert chat or on the console"
_KEPT_SECONDS = 3000 * 86_400


class Paused(Exception):
    """Readers are to see nothing new. Nothing is at fault."""


@dataclass(frozen=True)
class Pause:
    is_on: bool = False
    since: float = 0
    """When it began, or when the last one ended."""


_PAUSES = Table("operator", Pause)


def pause_in(store: Store) -> Pause:
    return _PAUSES.get(store, "pause") or Pause()


def switching(store: Store, is_on: bool, now: float) -> list[Put]:
    """Nothing, if it is so already."""
    is_change = pause_in(store).is_on != is_on
    return [_PAUSES.put("pause", Pause(is_on, now), _KEPT_SECONDS)] * is_change
