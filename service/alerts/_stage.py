import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from channels._channel import OutcomeUnknown, Rejected, SendError
from scrapers._text import one_line
from service.alerts._checks import own_checks, stored_checks
from service.alerts._memory import load_watch, save_watch
from service.alerts._routes import Route, beat, routes_of
from service.alerts._watch import Notice, Watch
from service.pipeline._pass import Pass
from service.store._lease import LEASE_KEY
from service.store._protocol import StoreError

_NOTICES_KEPT = 20
_LINES_SHOWN = 15
_PROMPT_TRIES = 2
_LONGEST_REST_HOURS = 24
_HEADLINES = {
    "trouble": {"zh": "⚠️ hotbrief 出现故障", "en": "⚠️ hotbrief has a fault"},
    "reminder": {"zh": "⏰ hotbrief 的故障仍在持续", "en": "⏰ hotbrief still has a fault"},
    "recovered": {"zh": "✅ hotbrief：以下项目已恢复", "en": "✅ hotbrief: these have recovered"},
    "tokens": {
        "zh": "⚠️ hotbrief 今日模型用量已达上限，午夜前的消息只引用原文",
        "en": "⚠️ hotbrief has spent today's tokens, so posts quote their evidence until midnight",
    },
    "doubt": {
        "zh": "❓ hotbrief：以下消息可能未送达，不会重发",
        "en": "❓ hotbrief: these posts may not have arrived, and will not be sent again",
    },
    "resent": {
        "zh": "❓ hotbrief：以下消息将重发，可能出现两次",
        "en": "❓ hotbrief: these posts are sent again, and may appear twice",
    },
    "failed": {"zh": "🚫 hotbrief：以下消息被拒收", "en": "🚫 hotbrief: these posts were refused"},
    "draft": {
        "zh": "📝 hotbrief：有一期简报等待批准",
        "en": "📝 hotbrief: a digest awaits approval",
    },
    "moved": {
        "zh": "↪️ hotbrief：群组已迁移，消息改发新地址；请更新 chat",
        "en": "↪️ hotbrief: a chat has moved and posts follow it; please update `chat`",
    },
}

_log = logging.getLogger(__name__)


def alert(run: Pass) -> None:
    if run.dry_run or _is_superseded(run):
        return
    watch, routes = load_watch(run), routes_of(run.services)
    if notices := list(_notices(run, watch, tuple(routes))):
        watch.owed = [*watch.owed, *notices][-_NOTICES_KEPT:]
        save_watch(run, watch)  # first, so that a crash now does not lose them
    for name, route in routes.items():
        watch.owed = list(_send(run, name, route, watch.owed, has_news=bool(notices)))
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
        headline = _HEADLINES[kind][run.settings.language]
        _log.warning("%s: %s", headline, "; ".join(lines))
        yield Notice(headline, "\n".join(lines[:_LINES_SHOWN] + more), routes)


def _send(
    run: Pass, name: str, route: Route, owed: list[Notice], has_news: bool
) -> Iterator[Notice]:
    """Send in order until one fails, and give each as it stands then."""
    is_failing, is_up = False, name == "chat" and bool(run.posts)
    for notice in owed:
        is_resting = notice.not_before > run.now and not (has_news or is_up)
        if is_failing or is_resting or name not in notice.routes:
            yield notice
            continue
        done = replace(notice, routes=tuple(other for other in notice.routes if other != name))
        try:
            route(notice.headline, notice.detail)
        except SendError as error:
            run.problem(f"alerts.{name}: {error}")
            is_failing = not isinstance(error, Rejected)
            if isinstance(error, OutcomeUnknown):
                # While posts go through, two tries will have arrived, and only the answers not.
                is_enough = is_up and notice.doubtful_sends + 1 >= _PROMPT_TRIES
                yield done if is_enough else _rested(notice, run.now)
            else:
                yield notice if is_failing else done
        else:
            yield done


def _rested(notice: Notice, now: float) -> Notice:
    """It may have arrived, or the route may be down: so it is tried again, ever more rarely."""
    sends = notice.doubtful_sends + 1
    hours = min(2 ** min(sends - _PROMPT_TRIES, 10), _LONGEST_REST_HOURS) * (sends >= _PROMPT_TRIES)
    return replace(notice, doubtful_sends=sends, not_before=now + hours * 3600)
