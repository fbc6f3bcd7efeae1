"""When a failing model rests. Pure."""

from dataclasses import replace

from service.common.backoff import rest_seconds
from service.common.calls import CallError
from service.common.reasons import Text
from service.models.faults import Dead, Declined, RateLimited
from service.store.usage import Outage

_PASSING_FAILURES = 2
_SHORT_WAIT_SECONDS = 120
# So many stories in a row are not all refused for their words.
_DECLINED_EVENTS = 4
_LONGEST_REST_HOURS = 2


def after(outage: Outage, error: CallError, cause: Text, event: str | None, now: float) -> Outage:
    """Once the host has failed a call. `now` is the same for all the calls of a pass."""
    match error:
        case RateLimited() if error.retry_after > _SHORT_WAIT_SECONDS:
            return replace(outage, cause=cause, rests_from=now, rests_until=now + error.retry_after)
        case RateLimited() if error.retry_after or outage.limited_at == now:
            return outage  # it counts once in a pass, and not if the host says that it ends soon
        case Declined():
            declined = tuple(dict.fromkeys(filter(None, (*outage.declined, event))))
            outage = replace(outage, declined=declined[-_DECLINED_EVENTS:])
            is_lasting = len(declined) >= _DECLINED_EVENTS
        case _:
            limited_at = now if isinstance(error, RateLimited) else outage.limited_at
            outage = replace(outage, failures=outage.failures + 1, limited_at=limited_at)
            is_lasting = isinstance(error, Dead) or outage.failures >= _PASSING_FAILURES
    outage = replace(outage, cause=cause)
    if outage.is_resting(now) or not is_lasting:
        return outage
    rest = rest_seconds(outage.rests, _LONGEST_REST_HOURS)
    return replace(outage, rests=outage.rests + 1, rests_from=now, rests_until=now + rest)
