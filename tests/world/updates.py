"""The stand-in for Telegram, with people who write to the bot and press its buttons."""

import json
import threading
import time
from itertools import count

from tests.world.inquiries import InquiredTelegram
from tests.world.telegram import OPERATOR, TOKEN, refusal

STRANGER = "555"
_DEFAULT_KINDS = ("message", "edited_message", "channel_post", "callback_query", "my_chat_member")
_MESSAGE_SECONDS, _PRESS_SECONDS = 86_400, 150
_OK = {"ok": True, "result": True}


class ChattyTelegram(InquiredTelegram):
    """`clock` dates the updates, and ages them. `toasts` are the answers to presses."""

    spares_pings = True

    def __init__(self, clock=time.time):
        super().__init__()
        self.clock = clock
        self.chats[STRANGER] = {"id": int(STRANGER), "type": "private", "first_name": "Wu"}
        self.administrators = {OPERATOR}
        self.queue, self.toasts, self.ids = [], [], count(100)
        self.kinds = _DEFAULT_KINDS
        self.open_polls = self.conflicts = 0
        self._presses = {}
        self._changed = threading.Condition()
        self._last_poll = None

    @property
    def polls(self):
        return [call.form for call in self.calls if call.path.endswith("/getUpdates")]

    def type(self, text, chat=OPERATOR, user=OPERATOR, age=0, **fields):
        post = self.post_as_admin(text, f"typed in {chat}")
        said = {"message_id": 9000 + post.id, "date": int(self.clock() - age), "text": text}
        said |= {"chat": self.chats[chat], **fields}
        if self.chats[chat]["type"] == "channel":
            return self.push(channel_post=said | {"sender_chat": self.chats[chat]})
        return self.push(message=said | {"from": _user(user)})

    def press(self, post, number=0, user=OPERATOR, data=None):
        message = {"message_id": post.id, "date": 1, "chat": self.chats[post.chat]}
        press = {"id": str(len(self._presses)), "from": _user(user), "message": message}
        self._presses[press["id"]] = self.clock()
        data = data or post.buttons[number]["callback_data"]
        return self.push(callback_query=press | {"chat_instance": "1", "data": data})

    def push(self, **update):
        """With an `update_id`, it is one that comes again."""
        update = {"update_id": next(self.ids)} | update
        lasts = _PRESS_SECONDS if "callback_query" in update else _MESSAGE_SECONDS
        with self._changed:
            if update.keys() & set(self.kinds):
                self.queue.append((self.clock() + lasts, update))
            self._changed.notify_all()
        return update

    def handle(self, call):
        method, form = call.path.removeprefix(f"/bot{TOKEN}/"), call.form
        if method == "getUpdates" and not self.has_webhook:
            return self.poll(form)
        if method == "answerCallbackQuery":
            return self._acknowledge(form)
        if method == "getChatMember" and form["user_id"] in (OPERATOR, STRANGER):
            status = "administrator" if form["user_id"] in self.administrators else "member"
            return {"ok": True, "result": {"user": _user(form["user_id"]), "status": status}}
        return super().handle(call)

    def poll(self, form):
        """Another program's poll comes here too."""
        offset, end = (
            int(form.get("offset", 0)),
            time.monotonic() + min(int(form.get("timeout", 0)), 50),
        )
        with self._changed:
            self._last_poll = this = object()
            self._changed.notify_all()
            if "allowed_updates" in form:
                self.kinds = json.loads(form["allowed_updates"]) or _DEFAULT_KINDS
            self.queue = self.queue[offset:] if offset < 0 else self.queue
            self.open_polls += 1
            while not self._waiting(offset) and self._last_poll is this:
                if time.monotonic() >= end or self.closing.is_set():
                    break
                self._changed.wait(0.05)
            self.open_polls -= 1
            if self._last_poll is not this:
                self.conflicts += 1
                return refusal(409, "Conflict: terminated by other getUpdates request")
            limit = min(int(form.get("limit", 100)), 100)
            return {"ok": True, "result": [update for _, update in self.queue[:limit]]}

    def _waiting(self, offset):
        now = self.clock()
        self.queue = [(end, u) for end, u in self.queue if end > now and u["update_id"] >= offset]
        return self.queue

    def _acknowledge(self, form):
        pressed_at = self._presses.get(form["callback_query_id"])
        if pressed_at is None or self.clock() - pressed_at > 15:
            return refusal(400, "Bad Request: query is too old and response timeout expired")
        if len(form.get("text", "")) > 200:
            return refusal(400, "Bad Request: MESSAGE_TOO_LONG")
        self.toasts.append(form.get("text", ""))
        return _OK


def _user(user):
    return {"id": int(user), "is_bot": False, "first_name": "Someone"}
