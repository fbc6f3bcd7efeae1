"""Takes the bot's updates, each at most once, and answers those from the alert chat."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from channels.channel import SendError
from channels.telegram_updates import (
    Party,
    Update,
    acknowledge,
    bot_username,
    is_administrator,
    updates,
)
from service.chat.commands import command_in, obey, press, too_old
from service.chat.reply import Reply, saying
from service.common.reasons import Reason
from service.config.settings import DAY_SECONDS
from service.context.view import View, open_view
from service.context.wiring import Services, bot_api
from service.stages.alert.routes import to_chat
from service.store.protocol import Claim, StoreError
from service.store.table import Table

# Longer than Telegram keeps an update. And shorter than the idle week after which its ids start
# anew, when an old offset would make it drop them unseen.
_KEPT_SECONDS = 2 * DAY_SECONDS
_IDS_KEPT = 200

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Cursor:
    taken: tuple[int, ...] = ()
    """The latest updates' ids, in the order that they came."""
    at: float = 0


_CURSORS = Table("updates", _Cursor)


class Inbox:
    """For whoever holds `lease`."""

    def __init__(self, services: Services, lease: Claim, start_pass: Callable[[], None]) -> None:
        self._services = services
        self._lease = lease
        self._start_pass = start_pass
        self._api = bot_api(services.settings.telegram)
        self._bot_id = self._api.token.partition(":")[0]

    def fetch(self, wait_seconds: int) -> list[Update]:
        """Confirms those that have been taken. Raises `SendError` or `StoreError`."""
        taken = self._taken()
        return updates(self._api, taken[-1] + 1 if taken else None, wait_seconds)

    def take(self, update: Update, oldest: float) -> bool:
        """Whether it was new. A command from before `oldest` is not obeyed.

        If this raises, the update comes again.
        """
        view, taken = open_view(self._services), self._taken()
        is_new = update.update_id not in taken
        reply = self._guarded(view, update, oldest) if is_new else None
        taken = (*(other for other in taken if other != update.update_id), update.update_id)
        cursor = _CURSORS.put(self._bot_id, _Cursor(taken[-_IDS_KEPT:], view.now), _KEPT_SECONDS)
        # One commit, so that no crash can part an effect from the note that it has happened.
        view.store.commit([*(reply.writes if reply else ()), cursor], self._lease)
        if reply:
            self._answer(update, reply)
        return is_new

    def _taken(self) -> tuple[int, ...]:
        cursor = _CURSORS.get(self._services.store, self._bot_id) or _Cursor()
        return cursor.taken if self._services.clock() - cursor.at < _KEPT_SECONDS else ()

    def _guarded(self, view: View, update: Update, oldest: float) -> Reply | None:
        try:
            return self._reply(view, update, oldest)
        except (SendError, StoreError):
            raise
        except Exception as bug:  # or this update would hold up all the others
            _log.exception("internal error")
            error = view.services.redact(repr(bug))[:200]
            return Reply(saying(view, Reason("bug", "internal error: {error}", error=error)))

    def _reply(self, view: View, update: Update, oldest: float) -> Reply | None:
        if (tap := update.callback_query) and tap.message:
            is_obeyed = self._is_obeyed(tap.message.chat, tap.sender)
            return press(view, tap.data, self._start_pass) if is_obeyed else None
        said = update.message or update.channel_post
        # A forward may be a scraped title, such as those that a doubted send is looked for by.
        if not said or said.is_second_hand or not (command := command_in(said.text)):
            return None
        if not self._is_obeyed(said.chat, said.sender_chat or said.sender or said.chat):
            return None
        if command.bot and command.bot != self._username:
            return None
        if said.date < oldest:
            return too_old(view, command, said.date)
        _log.info("command: /%.32s", command.name)
        return obey(view, command)

    def _is_obeyed(self, chat: Party, sender: Party) -> bool:
        """Where strangers or readers can be, only the administrators are."""
        settings = self._services.settings
        if not chat.is_named(str(settings.alerts.chat)):
            return False
        if sender.id == chat.id:  # its one user, or an administrator who speaks as the chat
            return True
        is_read = any(chat.is_named(str(channel.chat)) for channel in settings.channels)
        is_closed = chat.type in ("group", "supergroup") and not (chat.username or is_read)
        return is_closed or is_administrator(self._api, chat, sender)

    @cached_property
    def _username(self) -> str:
        return bot_username(self._api).lower()

    def _answer(self, update: Update, reply: Reply) -> None:
        tap = update.callback_query
        said = tap.message if tap else update.message or update.channel_post
        if tap:
            acknowledge(self._api, tap, reply.message.headline)
        try:
            to_chat(
                self._services, reply.message, reply.buttons, str(said.message_id) if said else ""
            )
        except SendError as error:
            _log.warning("a command was not answered: %s", error)
