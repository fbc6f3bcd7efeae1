"""Keeps a pause from being forgotten."""

import uuid

from service.common.reasons import Reason
from service.config.settings import DAY_SECONDS
from service.context.wiring import Services
from service.store.pause import pause_in
from service.store.protocol import Claim, Conflict


def pause_reminder(services: Services) -> Reason | None:
    """Once for each whole day of it, to whoever asks first."""
    pause = pause_in(services.store)
    days = int((services.clock() - pause.since) // DAY_SECONDS)
    if not pause.is_on or days < 1:
        return None
    mark = Claim(f"reminded:pause-{pause.since:.0f}-{days}", str(uuid.uuid4()), DAY_SECONDS)
    try:
        services.store.commit([mark])
    except Conflict:
        return None
    return Reason("still_paused", "Readers have had nothing for {n} hours.", n=24 * days)
