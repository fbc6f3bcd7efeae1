"""Telegram gives a bot's updates to one program only. This tells of another that wants them."""

import logging
from dataclasses import dataclass, replace

from channels.channel import OutcomeUnknown, SendError
from service.common.reasons import Reason, reason_of, worded
from service.config.settings import DAY_SECONDS
from service.context.wiring import Services
from service.stages.alert.headlines import headline_of
from service.stages.alert.routes import routes_of
from service.store.protocol import Store
from service.store.table import Table

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Rival:
    """Lasts until a day has had no conflict, as two pollers win by turns."""

    fault: Reason
    is_told: bool = False
    is_current: bool = True


_RIVALS = Table("alert", _Rival)


def current_rival(store: Store) -> Reason | None:
    rival = _RIVALS.get(store, "rival")
    return rival.fault if rival and rival.is_current else None


def note_rival(services: Services, error: SendError) -> None:
    fault, known = reason_of(error), _RIVALS.get(services.store, "rival")
    if not (known and known.fault == fault):
        _log.warning("commands cannot be received: %s", fault)
    is_told = bool(known and known.fault == fault and known.is_told) or _tell(services, fault)
    services.store.commit([_RIVALS.put("rival", _Rival(fault, is_told), DAY_SECONDS)])


def note_no_rival(store: Store) -> None:
    if (rival := _RIVALS.get(store, "rival")) and rival.is_current:
        store.commit([_RIVALS.put("rival", replace(rival, is_current=False), DAY_SECONDS)])


def _tell(services: Services, fault: Reason) -> bool:
    """Whether any route may have taken it."""
    language, is_told = services.settings.language, False
    for route in routes_of(services).values():
        try:
            route(headline_of("conflict", language), worded(fault, language))
            is_told = True
        except SendError as error:
            is_told |= isinstance(error, OutcomeUnknown)
    return is_told
