"""Tells the operator once when passes keep failing, and once when they work again."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from channels._channel import SendError
from channels._message import Message
from service.config._settings import DAY_SECONDS
from service.pipeline._pass import Pass
from service.store._protocol import Conflict, StoreError
from service.store._table import Table

_KEPT_SECONDS = 365 * DAY_SECONDS
_HEADLINES = {
    "failing": {
        "zh": "⚠️ hotbrief 已连续 {} 次运行失败",
        "en": "⚠️ hotbrief has failed {} passes in a row",
    },
    "recovered": {"zh": "✅ hotbrief 已恢复正常", "en": "✅ hotbrief has recovered"},
    "doubt": {
        "zh": "❓ 以下消息可能未送达，不会重发",
        "en": "❓ These posts may not have arrived, and will not be sent again",
    },
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Streak:
    failures: int = 0
    alerted: bool = False


_STREAKS = Table("alert", Streak)
_JSON = TypeAdapter(Streak)


def alert(run: Pass) -> None:
    if run.dry_run:
        return
    try:
        run.commit([])
    except Conflict:
        if run.holds_lease:
            return  # it was lost: the pass that has it speaks now
    except StoreError:
        pass
    if run.doubts:
        _tell(run, "doubt", "\n".join(run.doubts))
    if run.failure or not run.stop.is_set():
        _save(run, _advanced(run, _load(run)))


def _advanced(run: Pass, streak: Streak) -> Streak:
    """A notice that could not be sent stays owed, and the next pass tries again."""
    if not run.failure:
        return Streak(alerted=streak.alerted and not _tell(run, "recovered"))
    streak = replace(streak, failures=streak.failures + 1)
    if streak.alerted or streak.failures < run.settings.alerts.after_failures:
        return streak
    return replace(streak, alerted=_tell(run, "failing", run.failure, streak.failures))


def _tell(run: Pass, notice: str, detail: str = "", failures: int = 0) -> bool:
    headline = _HEADLINES[notice][run.settings.language].format(failures)
    _log.warning("pass %s: %s %s", run.id, headline, detail)
    if not (channel := run.services.alert_channel):
        return True
    try:
        for part in channel.render(Message(headline=headline, summary=detail)):
            channel.send(part)
    except SendError as error:
        run.problem(f"alert: {error}")
        return False
    return True


def _load(run: Pass) -> Streak:
    with suppress(OSError, ValueError):
        return _JSON.validate_json(run.services.outage_file.read_bytes())
    with suppress(StoreError):
        return _STREAKS.get(run.store, "passes") or Streak()
    return Streak()


def _save(run: Pass, streak: Streak) -> None:
    file = run.services.outage_file
    try:
        try:
            run.commit([_STREAKS.put("passes", streak, _KEPT_SECONDS)])
        except StoreError:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_JSON.dump_json(streak))
        else:
            file.unlink(missing_ok=True)
    except OSError as error:
        run.problem(f"failed passes cannot be counted while the store is down: {error}")
