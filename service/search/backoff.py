"""When an engine that keeps failing is left alone. Pure."""

from dataclasses import dataclass

from service.common.backoff import rest_seconds
from service.common.reasons import Text

# Passes, not queries: to DuckDuckGo, a few obscure titles look like an outage.
_FAILURES_BEFORE_A_REST = 3
_LONGEST_REST_HOURS = 2


@dataclass(frozen=True)
class Health:
    failures: int = 0
    """Passes in a row in which it answered no query, or refused the account."""
    error: Text = ""
    rests_until: float = 0
    rests_from: float = 0

    def is_resting(self, now: float) -> bool:
        """A rest that has yet to begin shows that the clock went back, and is over."""
        return self.rests_from <= now < self.rests_until


def after_failure(health: Health, error: Text, now: float, is_refusal: bool) -> Health:
    failures = health.failures + 1
    if (rests := failures - (1 if is_refusal else _FAILURES_BEFORE_A_REST)) < 0:
        return Health(failures, error)
    seconds = rest_seconds(rests, _LONGEST_REST_HOURS)
    return Health(failures, error, rests_from=now, rests_until=now + seconds)
