"""A Bot API that refuses what Telegram is documented or reported to refuse."""

import json
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from tests.world.server import HANG_UP, Answer, Server

TOKEN = "4242:stand-in_BOT-token"
CHANNEL, FORUM, OPERATOR = "@news", "-100200", "777"
TOPIC = 9
BOT = {"id": int(TOKEN.partition(":")[0]), "is_bot": True, "username": "news_bot"}
_CHAT_TYPES = {CHANNEL: "channel", FORUM: "supergroup", OPERATOR: "private"}

_TAGS = set("b strong i em u ins s strike del a code pre blockquote tg-spoiler".split())
_TOKEN = re.compile(
    r'<(/?)([\w-]+)((?: [\w-]+(?:="[^"]*")?)*)>|&(lt|gt|amp|quot|#\d+|#x\w+);|.', re.S
)
_PREVIEW_FIELDS = {"url": str} | dict.fromkeys(
    ("is_disabled", "prefer_small_media", "prefer_large_media", "show_above_text"), bool
)
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}


class Refused(Exception):
    pass


def _decoded(name):
    if name in _NAMED:
        return _NAMED[name]
    return chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))


def read_html(markup):
    """The text that a reader sees, and its links."""
    text, links, open_tags, entities = "", [], [], 0
    for token in _TOKEN.finditer(markup):
        closing, tag, attributes, reference = token.groups()
        if token[0] == "<" or (tag and tag not in _TAGS):
            raise Refused("can't parse entities: Unsupported start tag")
        if closing and (not open_tags or open_tags.pop() != tag):
            raise Refused("can't parse entities: Unmatched end tag")
        if tag and not closing:
            if tag in ("a", "blockquote") and tag in open_tags:
                raise Refused("can't parse entities: nested tag")
            open_tags.append(tag)
            entities += 1
            links += [read_html(href)[0] for href in re.findall(r'href="([^"]*)"', attributes)]
        if not tag:
            text += _decoded(reference) if reference else token[0]
    if open_tags:
        raise Refused("can't parse entities: Can't find end tag")
    # Telegram drops entities past 100 silently; here that loss is made loud.
    if entities > 100 or sum(len(link.encode()) for link in links) > 9500:
        raise Refused("ENTITIES_TOO_LONG")
    return text, links


def accept(raw, parse_mode="HTML"):
    if len(raw.encode()) > 32_768:
        raise Refused("text is too long")
    text, links = read_html(raw) if parse_mode == "HTML" else (raw, [])
    if not text.strip():
        raise Refused("message text is empty")
    if len(text.encode("utf-16-le")) > 2 * 4096:
        raise Refused("message is too long")
    return text, links


def previewed(form, links):
    """The address whose preview shows. Unless told otherwise, Telegram takes the first link."""
    try:
        options = json.loads(form.get("link_preview_options", "{}"))
    except ValueError:
        raise Refused("can't parse link preview options JSON object") from None
    if not isinstance(options, dict):
        raise Refused("Object expected as link preview options")
    for name, kind in _PREVIEW_FIELDS.items():
        if not isinstance(options.get(name, kind()), kind):
            raise Refused(f'Field "{name}" must be of type {kind.__name__}')
    if options.get("is_disabled"):
        return ""
    url = options.get("url")
    if url and not re.fullmatch(r"(?i)https?://[\w-]+(\.[\w-]+)+(:\d+)?([/?#]\S*)?", url):
        raise Refused("WEBPAGE_URL_INVALID")
    return url or next(iter(links), "")


def buttons_in(form):
    rows = json.loads(form.get("reply_markup", "{}")).get("inline_keyboard", [])
    buttons = [button for row in rows for button in row]
    # Telegram drops the surplus silently; here that loss is made loud.
    if len(buttons) > 100 or any(len(row) > 8 for row in rows):
        raise Refused("reply markup is too long")
    for button in buttons:
        if not button.get("text") or not button.keys() & {"url", "callback_data"}:
            raise Refused("can't parse inline keyboard button")
        if "url" not in button and not 1 <= len(button["callback_data"].encode()) <= 64:
            raise Refused("BUTTON_DATA_INVALID")
    return buttons


def auto_links(raw, parse_mode="HTML"):
    """What Telegram would turn into links unasked: it spares only code and link labels."""
    if parse_mode == "HTML":
        raw = read_html(re.sub(r"<(a|code)\b.*?</\1>", " ", raw, flags=re.S))[0]
    return re.findall(r"\w+://\S+|@\w{3,}|[\w-]+\.(?:com|cn|me|example)(?![a-z])", raw)


def refusal(status, description, **parameters):
    body = {"ok": False, "error_code": status, "description": description}
    return Answer(body | ({"parameters": parameters} if parameters else {}), status)


def is_ping(call):
    method = call.path.rpartition("/")[2]
    return method == "getMe" or (method == "sendMessage" and "text" not in call.form)


@dataclass
class Post:
    chat: str
    id: int
    text: str
    links: list
    form: dict
    at: float
    reply_to: "Post | None" = None
    edits: int = 0
    preview: str = ""
    buttons: list = field(default_factory=list)

    @property
    def headline(self):
        return self.text.partition("\n")[0]


class Telegram(Server):
    """Each of `faults` meets one call: an answer to give, None, or `fault(call) -> answer`.

    They spare pings. `intercept`, if set, is the fault for every other call. `barred[chat]` is the
    400 that every send there gets. `outside` holds the public channels that the bot is not in.
    """

    spares_pings = True

    def __init__(self):
        super().__init__()
        self.posts = []
        self.last_ids = Counter()
        self.faults = []
        self.intercept = None
        self.kicked_from = set()
        self.outside = set()
        self.barred = {}
        self.moved = {}
        self.is_protected = False
        self._lock = threading.Lock()

    def posts_in(self, chat):
        return [post for post in self.posts if post.chat == chat]

    def headlines(self, chat=CHANNEL):
        return [post.headline for post in self.posts_in(chat)]

    def answer(self, call):
        if len(call.body) < int(call.headers.get("Content-Length", 0)):  # withheld, or it died
            return HANG_UP
        is_spared = self.spares_pings and is_ping(call)
        fault = self.faults.pop(0) if self.faults and not is_spared else self.intercept
        if fault:
            return fault(call) if callable(fault) else fault
        return self.handle(call)

    def handle(self, call):
        bot, _, method = call.path.rpartition("/")
        if bot != f"/bot{TOKEN}":
            return refusal(401, "Unauthorized")
        if method == "getMe":
            return {"ok": True, "result": BOT}
        methods = {
            "sendMessage": self._send,
            "editMessageText": self._edit,
            "forwardMessage": self._forward,
            "deleteMessage": self._delete,
        }
        if method not in methods:
            return refusal(404, "Not Found")
        form = call.form
        chat = form.get("chat_id")
        if {chat, form.get("from_chat_id")} & self.kicked_from:
            return refusal(403, "Forbidden: bot was kicked from the channel chat")
        if chat in self.outside:
            return refusal(403, "Forbidden: bot is not a member of the channel chat")
        if chat in self.moved:
            description = "Bad Request: group chat was upgraded to a supergroup chat"
            return refusal(400, description, migrate_to_chat_id=int(self.moved[chat]))
        try:
            with self._lock:
                post = methods[method](form)
        except Refused as error:
            return refusal(400, f"Bad Request: {error}")
        if post is True:
            return {"ok": True, "result": True}
        shown = {"id": -100, "type": _CHAT_TYPES[chat]}
        result = {"message_id": post.id, "date": 1, "chat": shown, "text": post.text.strip()}
        return {"ok": True, "result": result}

    def post_as_admin(self, text, chat=CHANNEL):
        """With no text, it is a service message, such as a pin."""
        with self._lock:
            return self._add(chat, text, [], {})

    def _add(self, chat, text, links, form, original=None):
        self.last_ids[chat] += 1
        self.posts.append(
            Post(chat, self.last_ids[chat], text, links, form, time.monotonic(), original)
        )
        return self.posts[-1]

    def _forward(self, form):
        if form["chat_id"] not in _CHAT_TYPES:
            raise Refused("chat not found")
        post = self._find(form["from_chat_id"], int(form["message_id"]))
        if not post or post.chat in self.outside:
            raise Refused("message to forward not found")
        if self.is_protected or not post.text:
            raise Refused("the message can't be forwarded")
        return self._add(form["chat_id"], post.text, post.links, form)

    def _delete(self, form):
        if not (post := self._find(form["chat_id"], int(form["message_id"]))):
            raise Refused("message to delete not found")
        self.posts.remove(post)
        return True

    def _send(self, form):
        chat = form.get("chat_id")
        if chat not in _CHAT_TYPES:
            raise Refused("chat not found")
        if chat in self.barred:
            raise Refused(self.barred[chat])
        # General, which a forum's links show as topic 1, is no thread either.
        if "message_thread_id" in form and (chat, form["message_thread_id"]) != (FORUM, str(TOPIC)):
            raise Refused("message thread not found")
        text, links = accept(form.get("text", ""), form.get("parse_mode"))
        reply = json.loads(form.get("reply_parameters", "{}"))
        original = self._find(chat, reply.get("message_id"))
        if reply and not original and not reply.get("allow_sending_without_reply"):
            raise Refused("message to be replied not found")
        preview, buttons = previewed(form, links), buttons_in(form)
        post = self._add(chat, text, links, form, original)
        post.preview, post.buttons = preview, buttons
        return post

    def _edit(self, form):
        if not (post := self._find(form.get("chat_id"), int(form["message_id"]))):
            raise Refused("message to edit not found")
        content = accept(form.get("text", ""), form.get("parse_mode"))
        content += (previewed(form, content[1]),)
        if content == (post.text, post.links, post.preview):
            raise Refused("message is not modified: specified new message content is the same")
        post.text, post.links, post.preview = content
        post.buttons = buttons_in(form)
        post.edits += 1
        return post

    def _find(self, chat, post_id):
        return next((post for post in self.posts_in(chat) if post.id == post_id), None)
