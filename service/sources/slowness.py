"""Remembers an answer that was too slow to parse, so that it does not delay every pass.

The route's `digest` then names that answer and the limits that it met, and `unchanged_since` is
when it was parsed.
"""

from dataclasses import replace
from pathlib import Path

from service.common.reasons import code_of
from service.config.settings import Settings
from service.config.sources import SourceSettings
from service.store.sources import Health, RouteHealth
from service.store.table import fingerprint

# The machine may only have been busy.
_REMEMBERED_SECONDS = 6 * 3600


def was_slow(route: RouteHealth) -> bool:
    return code_of(route.error) == "too_slow"


def is_failing_slowly(health: Health) -> bool:
    return bool(health.failures) and any(map(was_slow, health.routes.values()))


def limits_of(source: SourceSettings, settings: Settings) -> str:
    """Changes with whatever a user may do about a slow source."""
    module = Path(source.module or "")
    edited = module.stat().st_mtime if module.is_file() else 0
    limits = (settings.fetch.parse_seconds, settings.pass_seconds, source.max_entries, edited)
    return fingerprint(*map(str, limits))


def slow_digest(route: RouteHealth, limits: str, now: float) -> str:
    """Of the answer that is not to be parsed again, if there is one."""
    digest, _, met = route.digest.partition(" ")
    return digest if met == limits and now - route.unchanged_since < _REMEMBERED_SECONDS else ""


def remembering(route: RouteHealth, digest: str, limits: str, now: float) -> RouteHealth:
    if not digest or digest == slow_digest(route, limits, now):
        return route
    return replace(route, digest=f"{digest} {limits}", unchanged_since=now)
