"""The stand-ins, with the read-only calls that `init` and `doctor` make."""

from tests.world.models import MODEL, Models
from tests.world.telegram import BOT, CHANNEL, FORUM, OPERATOR, TOKEN, Telegram, refusal


class InquiredTelegram(Telegram):
    """`members[chat]` is the bot's standing there. With `has_webhook`, getUpdates is refused."""

    spares_pings = False  # getMe is one of the inquiries

    def __init__(self):
        super().__init__()
        self.chats = {
            CHANNEL: {"id": -100100, "type": "channel", "title": "News", "username": CHANNEL[1:]},
            FORUM: {"id": int(FORUM), "type": "supergroup", "title": "Forum", "is_forum": True},
            OPERATOR: {"id": int(OPERATOR), "type": "private", "first_name": "Lin"},
        }
        self.members = {
            CHANNEL: {"status": "administrator", "can_post_messages": True},
            FORUM: {"status": "member"},
        }
        self.updates = [
            {"update_id": 1, "my_chat_member": {"chat": self.chats[CHANNEL]}},
            {"update_id": 2, "channel_post": {"chat": self.chats[CHANNEL], "text": "hello"}},
            {"update_id": 3, "poll": {"id": "1"}},
            {"update_id": 4, "message": {"chat": self.chats[OPERATOR], "text": "/start"}},
        ]
        self.has_webhook = False

    @property
    def methods(self):
        return {call.path.rpartition("/")[2] for call in self.calls}

    def handle(self, call):
        method, chat = call.path.removeprefix(f"/bot{TOKEN}/"), call.form.get("chat_id")
        if method == "getUpdates" and self.has_webhook:
            return refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        if method == "getUpdates":
            return {"ok": True, "result": self.updates}
        if method not in ("getChat", "getChatMember"):
            return super().handle(call)
        if chat not in self.chats:
            return refusal(400, "Bad Request: chat not found")
        if chat in self.kicked_from:
            return refusal(403, "Forbidden: bot was kicked from the channel chat")
        if chat in self.moved:
            description = "Bad Request: group chat was upgraded to a supergroup chat"
            return refusal(400, description, migrate_to_chat_id=int(self.moved[chat]))
        if method == "getChat":
            return {"ok": True, "result": self.chats[chat]}
        if call.form.get("user_id") != str(BOT["id"]):
            return refusal(400, "Bad Request: user not found")
        is_administrator = self.members[chat]["status"] == "administrator"
        if self.chats[chat]["type"] == "channel" and not is_administrator:
            return refusal(400, "Bad Request: member list is inaccessible")
        return {"ok": True, "result": {"user": BOT, **self.members[chat]}}


class InquiredModels(Models):
    def __init__(self):
        super().__init__()
        self.pulled = ["small:1b", f"{MODEL}:latest"]

    def handle(self, call):
        if (call.method, call.path) == ("GET", "/api/tags"):
            return {"models": [{"name": name, "model": name} for name in self.pulled]}
        return super().handle(call)
