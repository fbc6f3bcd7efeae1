import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from channels._channel import SendError
from scrapers._text import one_line
from service.alerts._checks import own_checks, stored_checks
from service.alerts._headlines import HEADLINES
from service.alerts._memory import load_watch, save_watch
from service.alerts._routes import Route, beat, routes_of
from service.alerts._sending import NOTICES_KEPT, send_owed
from service.alerts._watch import Notice, Watch
from service.pipeline._pass import Pass
from service.store._lease import LEASE_KEY
from service.store._protocol import StoreError

_LINES_SHOWN = 15

_log = logging.getLogger(__name__)


def alert(run: Pass) -> None:
    if run.dry_run or _is_superseded(run):
        return
    watch, routes = load_watch(run), routes_of(run.services)
    if notices := list(_notices(run, watch, tuple(routes))):
        watch.owed = [*watch.owed, *notices][-NOTICES_KEPT:]
        save_watch(run, watch)  # first, so that a crash now does not lose them
    for name, route in routes.items():
        has_news, is_up = bool(notices), name == "chat" and bool(run.posts)
        watch.owed = list(
            send_owed(name, route, watch.owed, run.now, run.problem, has_news=has_news, is_up=is_up)
        )
    watch.owed = [notice for notice in watch.owed if routes.keys() & notice.routes]
    save_watch(run, watch)
    if run.settings.alerts.heartbeat_url and not run.stop.is_set():
        try:
            beat(run.settings.alerts, is_well=not (run.failure or _is_unheard(watch, routes)))
        except SendError as error:
            run.problem(f"alerts.heartbeat_url: {error}")


def _is_unheard(watch: Watch, routes: dict[str, Route]) -> bool:
    if not routes:
        return any(trouble.told_at is not None for trouble in watch.troubles.values())
    return any(routes.keys() <= set(notice.routes) for notice in watch.owed)


def _is_superseded(run: Pass) -> bool:
    """Another pass has taken the lease, and speaks now."""
    with suppress(StoreError):
        return run.took_lease and run.store.values([LEASE_KEY])[0] not in (None, run.id)
    return False


def _notices(run: Pass, watch: Watch, routes: tuple[str, ...]) -> Iterator[Notice]:
    """One for each kind, however many subjects it has."""
    checks = list(own_checks(run))
    with suppress(StoreError):
        checks += stored_checks(run, watch)
    news = [*run.news, *watch.take(checks, run.now)]
    if run.models.is_capped and watch.capped_on != (today := str(run.local_time.date())):
        watch.capped_on = today
        news.append(("tokens", f"max_tokens_per_day = {run.settings.max_tokens_per_day}"))
    by_kind = defaultdict(list)
    for kind, line in news:
        by_kind[kind].append(one_line(line, 500))
    for kind, lines in by_kind.items():
        more = [f"… +{len(lines) - _LINES_SHOWN}"] * (len(lines) > _LINES_SHOWN)
        headline = HEADLINES[kind][run.settings.language]
        _log.warning("%s: %s", headline, "; ".join(lines))
        yield Notice(headline, "\n".join(lines[:_LINES_SHOWN] + more), routes)
