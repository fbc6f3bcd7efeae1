import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from channels.channel import SendError
from scrapers.text import one_line
from service.common.reasons import Reason, Text, about, explained, named, worded
from service.context.log import PASSES
from service.context.run import Pass
from service.stages.alert.checks import own_checks, stored_checks
from service.stages.alert.damage import note_damage
from service.stages.alert.drafts import draft_buttons
from service.stages.alert.headlines import headline_of
from service.stages.alert.reminder import pause_reminder
from service.stages.alert.routes import beat, routes_of
from service.stages.alert.sending import NOTICES_KEPT, send_owed
from service.stages.alert.state import AlertState, Check, Notice
from service.stages.alert.storage import load_state, save_state
from service.store.lease import LEASE_KEY
from service.store.protocol import StoreError, Write

_News = Sequence[tuple[str, Text]]
_LINES_SHOWN = 15
_KILLED = Reason(
    "interrupted",
    "killed before they end",
    fix="check the machine's memory, and any time limit of the scheduler",
)

_log = logging.getLogger(__name__)


def alert(run: Pass) -> None:
    if run.dry_run or _is_superseded(run):
        return
    state, checks = load_state(run), list(own_checks(run))
    told: list[Write] = []
    with suppress(StoreError):
        checks += stored_checks(run, state)
        if run.took_lease:
            told = note_damage(run)
            if reminder := pause_reminder(run.services):
                run.log.news.append(("paused", reminder))
    if run.took_lease:
        state.last_pass = run.id
    news = [*run.log.news, *state.take(checks, run.now)]
    if run.models.is_capped and state.capped_on != (today := str(run.local_time.date())):
        state.capped_on = today
        news.append(("tokens", f"max_tokens_per_day = {run.settings.max_tokens_per_day}"))
    _tell(run, state, news, told)
    if run.settings.alerts.heartbeat_url and not run.stop.is_set():
        is_unheard = state.is_unheard(run.settings.alerts.routes)
        try:
            beat(run.settings.alerts, is_well=not (run.log.failure or is_unheard))
        except SendError as error:
            run.log.problem(about("alerts.heartbeat_url", error))


def alert_interruption(run: Pass, pass_id: str) -> None:
    """At the start of the next pass, which may well be killed too."""
    state = load_state(run)
    if state.last_pass != pass_id:
        run.log.warnings.append(f"pass {pass_id} was interrupted")
        check = Check(PASSES, _KILLED, run.settings.alerts.after_failures)
        _tell(run, state, state.take([check], run.now))


def _tell(run: Pass, state: AlertState, news: _News, told: Sequence[Write] = ()) -> None:
    routes = routes_of(run.services)
    _owe(run, state, news)
    # First, so that a crash now does not lose them.
    if (news or run.log.failure) and not save_state(run, state, told):
        news = state.hasten(PASSES, run.now)  # it would never reach its threshold
        _owe(run, state, news)
    for name, route in routes.items():
        is_up = name == "chat" and bool(run.log.posts)
        state.owed = list(
            send_owed(
                name, route, state.owed, run.now, run.log.problem, has_news=bool(news), is_up=is_up
            )
        )
    state.owed = [notice for notice in state.owed if routes.keys() & notice.routes]
    save_state(run, state, told)


def _is_superseded(run: Pass) -> bool:
    """Another pass has taken the lease, and speaks now."""
    with suppress(StoreError):
        return run.took_lease and run.store.values([LEASE_KEY])[0] not in (None, run.id)
    return False


def _owe(run: Pass, state: AlertState, news: _News) -> None:
    """One notice for each kind, however many subjects it has."""
    by_kind = defaultdict(list)
    for kind, line in news:
        by_kind[kind].append(named(str(line)) if kind == "recovered" else line)
    for kind, texts in by_kind.items():
        lines = _lines(texts[:_LINES_SHOWN], run.settings.language)
        more = [f"… +{len(texts) - _LINES_SHOWN}"] * (len(texts) > _LINES_SHOWN)
        headline = headline_of(kind, run.settings.language)
        _log.warning("%s: %s", headline, "; ".join(one_line(str(text), 500) for text in texts))
        detail = "\n".join(lines + more)
        notice = Notice(headline, detail, run.settings.alerts.routes)
        with suppress(StoreError):
            notice = replace(notice, buttons=draft_buttons(run)) if kind == "draft" else notice
        state.owed.append(notice)
    del state.owed[:-NOTICES_KEPT]


def _lines(texts: Sequence[Text], language: str) -> list[str]:
    """Lines in a row that share their next step give it once, on the last of them."""
    lines: list[str] = []
    for _, alike in groupby(texts, lambda text: explained(text).next_step):
        *first, last = alike
        lines += (*(explained(text, language).sentence for text in first), worded(last, language))
    return [one_line(line, 500) for line in lines]
