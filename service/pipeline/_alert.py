"""Tells the operator once when something keeps failing, and once when it works again."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from channels._channel import NotSent, SendError
from channels._message import Message
from service.config._settings import DAY_SECONDS
from service.pipeline._pass import PASSES, Pass
from service.store._lease import LEASE_KEY
from service.store._protocol import StoreError
from service.store._table import Table

_KEPT_SECONDS = 365 * DAY_SECONDS
_NOTICES_KEPT = 20
_MAX_DOUBTFUL_SENDS = 2
_HEADLINES = {
    "failing": {"zh": "⚠️ {} 已连续 {} 次运行失败", "en": "⚠️ {} has failed {} passes in a row"},
    "recovered": {"zh": "✅ {} 已恢复正常", "en": "✅ {} has recovered"},
    "tokens": {
        "zh": "⚠️ 今日模型用量已达上限，午夜前的消息只引用原文",
        "en": "⚠️ Today's tokens are spent, so posts quote their evidence until midnight",
    },
    "doubt": {
        "zh": "❓ 以下消息可能未送达，不会重发",
        "en": "❓ These posts may not have arrived, and will not be sent again",
    },
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Streak:
    failures: int = 0
    alerted: bool = False


@dataclass(frozen=True)
class _Notice:
    headline: str
    detail: str
    doubtful_sends: int = 0


@dataclass
class _Watch:
    streaks: dict[str, _Streak] = field(default_factory=dict)
    owed: list[_Notice] = field(default_factory=list)
    capped_on: str = ""


_WATCHES = Table("alert", _Watch)
_JSON = TypeAdapter(_Watch)


def alert(run: Pass) -> None:
    if run.dry_run or _is_superseded(run):
        return
    if not (run.failure or run.stop.is_set()):
        run.checks[PASSES] = ""
    watch = _load(run)
    if run.doubts:
        watch.owed.append(_notice(run, "doubt", "\n".join(run.doubts)))
    if run.models.is_capped and watch.capped_on != (today := str(run.local_time.date())):
        watch.capped_on = today
        watch.owed.append(
            _notice(run, "tokens", f"max_tokens_per_day = {run.settings.max_tokens_per_day}")
        )
    for subject, cause in run.checks.items():
        _count(run, watch, subject, cause)
    watch.owed = _send(run, watch.owed[-_NOTICES_KEPT:])
    _save(run, watch)


def _is_superseded(run: Pass) -> bool:
    """Another pass has taken the lease, and speaks now."""
    with suppress(StoreError):
        return run.holds_lease and run.store.values([LEASE_KEY])[0] not in (None, run.id)
    return False


def _count(run: Pass, watch: _Watch, subject: str, cause: str) -> None:
    streak = watch.streaks.pop(subject, _Streak())
    if not cause:
        if streak.alerted:
            watch.owed.append(_notice(run, "recovered", "", subject))
        return
    failures = streak.failures + 1
    is_due = failures >= run.settings.alerts.after_failures
    if is_due and not streak.alerted:
        watch.owed.append(_notice(run, "failing", cause, subject, failures))
    watch.streaks[subject] = _Streak(failures, streak.alerted or is_due)


def _notice(run: Pass, kind: str, detail: str, *blanks: object) -> _Notice:
    headline = _HEADLINES[kind][run.settings.language].format(*blanks)
    _log.warning("pass %s: %s %s", run.id, headline, detail)
    return _Notice(headline, detail)


def _send(run: Pass, owed: list[_Notice]) -> list[_Notice]:
    """Send in order, and return what the next pass must try again."""
    if not (channel := run.services.alert_channel):
        return []
    for place, notice in enumerate(owed):
        try:
            for part in channel.render(Message(headline=notice.headline, summary=notice.detail)):
                channel.send(part)
        except SendError as error:
            run.problem(f"alert: {error}")
            sends = notice.doubtful_sends + (not isinstance(error, NotSent))
            again = [replace(notice, doubtful_sends=sends)] if sends < _MAX_DOUBTFUL_SENDS else []
            return again + owed[place + 1 :]
    return []


def _load(run: Pass) -> _Watch:
    with suppress(OSError, ValueError):
        return _JSON.validate_json(run.services.outage_file.read_bytes())
    with suppress(StoreError):
        return _WATCHES.get(run.store, "watch") or _Watch()
    return _Watch()


def _save(run: Pass, watch: _Watch) -> None:
    file = run.services.outage_file
    try:
        try:
            run.commit([_WATCHES.put("watch", watch, _KEPT_SECONDS)])
        except StoreError:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_JSON.dump_json(watch))
        else:
            file.unlink(missing_ok=True)
    except OSError as error:
        run.problem(f"failed passes cannot be counted while the store is down: {error}")
