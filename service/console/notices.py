"""What the front page tells the operator first: whatever waits for them, or is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from service.common.reasons import Text, about
from service.context.log import CONFIGURATION
from service.context.view import View
from service.pipeline.runner import Runner
from service.stages.alert.storage import stored_state


@dataclass(frozen=True)
class Notice:
    text: Text
    """A reason's `fix` is shown under it, as the next step."""
    tone: Literal["bad", "warn"] = "bad"
    """A bad one is a fault, so the headline does not say that all is well."""
    since: float = 0
    link: str = ""


def notices(view: View, runner: Runner) -> Iterator[Notice]:
    """The most pressing first."""
    if bad_edit := view.services.bad_edit:
        yield Notice(bad_edit)
    yield from _faults(view)
    if needs_restart := view.services.needs_restart:
        yield Notice(needs_restart, "warn")


def _faults(view: View) -> Iterator[Notice]:
    for subject, incident in stored_state(view.store).troubles.items():
        if subject != CONFIGURATION:  # `bad_edit` is newer, as a dry run stores nothing
            yield Notice(about(subject, incident.fault), since=incident.since)
