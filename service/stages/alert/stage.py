import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from channels.channel import SendError
from scrapers.text import one_line
from service.common.reasons import about, worded
from service.context.run import Pass
from service.stages.alert.checks import own_checks, stored_checks
from service.stages.alert.headlines import headline_of
from service.stages.alert.routes import Route, beat, routes_of
from service.stages.alert.sending import NOTICES_KEPT, send_owed
from service.stages.alert.state import AlertState, Notice
from service.stages.alert.storage import load_state, save_state
from service.store.lease import LEASE_KEY
from service.store.protocol import StoreError

_LINES_SHOWN = 15

_log = logging.getLogger(__name__)


def alert(run: Pass) -> None:
    if run.dry_run or _is_superseded(run):
        return
    state, routes = load_state(run), routes_of(run.services)
    if notices := list(_notices(run, state, tuple(routes))):
        state.owed = [*state.owed, *notices][-NOTICES_KEPT:]
        save_state(run, state)  # first, so that a crash now does not lose them
    for name, route in routes.items():
        has_news, is_up = bool(notices), name == "chat" and bool(run.log.posts)
        state.owed = list(
            send_owed(
                name, route, state.owed, run.now, run.log.problem, has_news=has_news, is_up=is_up
            )
        )
    state.owed = [notice for notice in state.owed if routes.keys() & notice.routes]
    save_state(run, state)
    if run.settings.alerts.heartbeat_url and not run.stop.is_set():
        try:
            beat(run.settings.alerts, is_well=not (run.log.failure or _is_unheard(state, routes)))
        except SendError as error:
            run.log.problem(about("alerts.heartbeat_url", error))


def _is_unheard(state: AlertState, routes: dict[str, Route]) -> bool:
    if not routes:
        return any(incident.told_at is not None for incident in state.troubles.values())
    return any(routes.keys() <= set(notice.routes) for notice in state.owed)


def _is_superseded(run: Pass) -> bool:
    """Another pass has taken the lease, and speaks now."""
    with suppress(StoreError):
        return run.took_lease and run.store.values([LEASE_KEY])[0] not in (None, run.id)
    return False


def _notices(run: Pass, state: AlertState, routes: tuple[str, ...]) -> Iterator[Notice]:
    """One for each kind, however many subjects it has."""
    checks = list(own_checks(run))
    with suppress(StoreError):
        checks += stored_checks(run, state)
    news = [*run.log.news, *state.take(checks, run.now)]
    if run.models.is_capped and state.capped_on != (today := str(run.local_time.date())):
        state.capped_on = today
        news.append(("tokens", f"max_tokens_per_day = {run.settings.max_tokens_per_day}"))
    by_kind = defaultdict(list)
    for kind, line in news:
        by_kind[kind].append(one_line(worded(line, run.settings.language), 500))
    for kind, lines in by_kind.items():
        more = [f"… +{len(lines) - _LINES_SHOWN}"] * (len(lines) > _LINES_SHOWN)
        headline = headline_of(kind, run.settings.language)
        _log.warning("%s: %s", headline, "; ".join(lines))
        yield Notice(headline, "\n".join(lines[:_LINES_SHOWN] + more), routes)
