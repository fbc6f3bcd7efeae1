"""When a failing model rests. Pure."""

from dataclasses import replace

from service.models._faults import Fault
from service.store._usage import Outage

_PASSING_FAILURES = 2
_FIRST_REST_SECONDS = 15 * 60
_LONGEST_REST_SECONDS = 2 * 3600


def after(outage: Outage, fault: Fault | None, cause: str, now: float) -> Outage:
    """The outage once a call has ended, with a fault or without."""
    if fault not in (Fault.PASSING, Fault.DEAD):
        return Outage()
    outage = replace(outage, failures=outage.failures + 1, cause=cause)
    if outage.rests_until > now or (fault is Fault.PASSING and outage.failures < _PASSING_FAILURES):
        return outage
    rest = min(_FIRST_REST_SECONDS * 2 ** min(outage.rests, 10), _LONGEST_REST_SECONDS)
    return replace(outage, rests=outage.rests + 1, rests_until=now + rest)
