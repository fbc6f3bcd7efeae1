"""Alerts to a group bot, inside its rate limit from one pass to the next."""

import time
from contextlib import suppress
from dataclasses import dataclass
from math import ceil

from channels.channel import NotSent
from channels.group_bot import GroupBot
from channels.message import Button
from service.context.wiring import Services
from service.store.format import check_format
from service.store.protocol import StoreError
from service.store.table import Table

_MINUTE = 60
# Of the 20 a minute that WeCom and DingTalk take, a channel may use 15, and `doctor` one.
_BESIDE_A_CHANNEL, _ALONE = 4, 19
_GAP_SECONDS = 0.3  # Feishu takes 5 a second


@dataclass(frozen=True)
class _Sends:
    times: tuple[float, ...] = ()
    wait_seconds: float = 0
    """What the bot asked for at the last."""


_SENDS = Table("alerted", _Sends)


def send_to(bot: GroupBot, headline: str, detail: str, *buttons: Button) -> None:
    bot.send(bot.render_plain(f"{headline}\n{detail}"))


class PacedRoute:
    """Counts in memory while the store is down, which is just when an alert must go."""

    def __init__(self, services: Services, bot: GroupBot) -> None:
        self._services = services
        self._bot = bot
        self._sends = _Sends()
        self._is_stored = False

    def __call__(self, headline: str, detail: str, *buttons: Button) -> None:
        self._load()
        times, wait = self._await_turn(), 0.0
        try:
            send_to(self._bot, headline, detail)
        except NotSent as error:
            wait = error.retry_after_seconds or 0
            raise
        finally:
            self._save(_Sends((*times, self._services.clock()), wait))

    def _await_turn(self) -> list[float]:
        """The sends of the last minute. Raises `NotSent` if there is no room for another."""
        now, channels = self._services.clock(), self._services.channels.values()
        is_shared = any(channel.address == self._bot.address for channel in channels)
        past = [at for at in self._sends.times if at <= now]  # the clock may have gone back
        recent = [at for at in past if now - at <= _MINUTE]
        is_barred = past and now - past[-1] < self._sends.wait_seconds
        if is_barred or len(recent) >= (_BESIDE_A_CHANNEL if is_shared else _ALONE):
            raise NotSent("the bot takes no more for now, so alerts wait", code="rate_limited")
        if recent:
            time.sleep(max(0, recent[-1] + _GAP_SECONDS - now))
        return recent

    def _load(self) -> None:
        store, self._is_stored = self._services.store, False
        with suppress(StoreError):
            check_format(store)
            self._sends = _SENDS.get(store, self._bot.address) or self._sends
            self._is_stored = True

    def _save(self, sends: _Sends) -> None:
        self._sends, seconds = sends, ceil(max(_MINUTE, sends.wait_seconds)) + 1
        if self._is_stored:
            with suppress(StoreError):
                self._services.store.commit([_SENDS.put(self._bot.address, sends, seconds)])
