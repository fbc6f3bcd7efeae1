"""What an operator's corrections share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from service.common.reasons import Fault
from service.context.run import Pass
from service.context.wiring import Services
from service.operator.renames import follow_renames
from service.store.digests import DIGEST_PREFIX
from service.store.events import Event, save_event, surviving_event
from service.store.format import check_format
from service.store.lease import between_passes
from service.store.outbox import Work, work_for
from service.store.protocol import Write


class CorrectionError(Fault):
    """The correction cannot be made. The message says why."""


class AlreadyDone(CorrectionError):
    """Things are as was asked, so a repeat changes nothing."""

    code = "already_done"


@contextmanager
def correcting(services: Services, waiting: bool = True) -> Iterator[Pass]:
    """Holds the lease. Raises `Conflict` if a pass has it, at once unless `waiting`."""
    settings = services.settings
    check_format(services.store)
    # The wait always lasts one lease longer, which a negative one cancels.
    wait = settings.pass_seconds if waiting else -settings.lease_seconds
    with between_passes(services.store, settings.lease_seconds, wait) as claim:
        run = Pass(services, services.store, claim, False, threading.Event())
        follow_renames(run)
        yield run


def event_named(run: Pass, event_id: str) -> Event:
    """Or the one that it was merged into."""
    event = surviving_event(run.store, event_id.strip().lower())
    if event and not event.id.startswith(DIGEST_PREFIX):
        return event
    raise CorrectionError("there is no event {id}; `hotbrief events` lists their ids", id=event_id)


def works_of(run: Pass, event_id: str) -> dict[str, Work]:
    """By channel."""
    names = [channel.name for channel in run.settings.channels]
    return {work.channel: work for work in work_for(run.store, names, [event_id]).values()}


def saving_event(run: Pass, event: Event) -> list[Write]:
    return save_event(event, run.now, run.settings.retention_seconds)
