"""Where a channel sends: its kind, and the keys that belong to that kind."""

import re
from importlib.util import find_spec
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from channels.group_bots import BOTS, kind_at
from channels.webhook import signing_key
from service.common.reasons import Invalid, words_of
from service.config.fields import (
    NO_SECRET,
    Chat,
    Folded,
    KeyFault,
    Listed,
    Pause,
    Positive,
    Proxy,
    Seconds,
    Secret,
    Section,
    address,
)

_PACE = ("timeout_seconds", "seconds_between_posts")
_KEYS = {
    "terminal": (),
    "telegram": ("chat", "topic", "link_preview"),
    "email": ("host", "port", "security", "username", "password", "sender", "to", *_PACE),
    "webhook": ("url", "secret", "proxy", *_PACE),
    "apprise": ("url", "proxy", *_PACE),
    **dict.fromkeys(BOTS, ("url", "secret", "proxy", *_PACE)),
}
_REQUIRED = {
    "telegram": {"chat": '"@my_channel"'},
    "email": {"host": '"smtp.example.com"', "to": '["me@example.com"]'},
    "webhook": {"url": '"https://example.com/hook"'},
    "apprise": {"url": '"feishu://TOKEN"'},
    "feishu": {"url": '"https://open.feishu.cn/open-apis/bot/v2/hook/TOKEN"'},
    "wecom": {"url": '"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=KEY"'},
    "dingtalk": {"url": '"https://oapi.dingtalk.com/robot/send?access_token=TOKEN"'},
}
_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_MAILBOX = r"[A-Za-z0-9_.+'=%-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*"


def _matching(pattern: str, fix: str) -> AfterValidator:
    def check(text: str) -> str:
        if not (text.isprintable() and re.fullmatch(pattern, text)):
            raise Invalid(fix)
        return text

    return AfterValidator(check)


def require_signing(kind: str, secret: SecretStr) -> None:
    """Raises `KeyFault` if there is a secret that this kind cannot sign with."""
    if secret and kind in BOTS and not BOTS[kind].can_sign:
        template = "{app} bots have no signing, and only `url` is secret; remove it"
        raise KeyFault("secret", template, app=BOTS[kind].whom)
    if secret and kind == "webhook" and not _has_key(secret):
        raise KeyFault("secret", "what follows whsec_ must be base64; check what was pasted")


def _has_key(secret: SecretStr) -> bool:
    try:
        return bool(signing_key(secret.get_secret_value()))
    except ValueError:
        return False


_Kind = Literal[
    "terminal", "telegram", "email", "webhook", "apprise", "feishu", "wecom", "dingtalk"
]
_Host = Annotated[str, _matching(r"[\w.-]*|[\da-fA-F:]+", "write only the host's name, no port")]
_Username = Annotated[str, _matching(r"[ -~]*", "use printable ASCII on one line")]
_Mailbox = Annotated[str, _matching(_MAILBOX, 'write an address such as "me@example.com"')]
_Sender = Annotated[
    str,
    _matching(
        rf'|{_MAILBOX}|(?:"[^"\\]*" *|[^"\\<>@,;:()\[\]]*)<{_MAILBOX}>',
        'write "me@example.com" or "My Name <me@example.com>"',
    ),
]


class DestinationSettings(Section):
    kind: Annotated[_Kind, Folded] = "terminal"
    chat: Chat = None
    topic: Positive | None = None
    link_preview: bool = False
    host: _Host = ""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    security: Annotated[Literal["starttls", "tls", "none"] | None, Folded] = None
    username: _Username = ""
    password: Secret = NO_SECRET
    sender: _Sender = ""
    to: Annotated[tuple[_Mailbox, ...], Listed] = ()
    url: Secret = NO_SECRET
    secret: Secret = NO_SECRET
    proxy: Proxy = None
    timeout_seconds: Seconds = 20
    seconds_between_posts: Pause | None = None

    @property
    def smtp_security(self) -> Literal["starttls", "tls", "none"]:
        return self.security or ("tls" if self.port == _PORTS["tls"] else "starttls")

    @property
    def smtp_port(self) -> int:
        return self.port or _PORTS[self.smtp_security]

    @property
    def pace_seconds(self) -> float:
        # DingTalk and WeCom take 20 messages a minute.
        usual: float = 3 if self.kind == "apprise" else 0
        if self.kind in BOTS:
            usual = BOTS[self.kind].usual_pace_seconds
        return usual if self.seconds_between_posts is None else self.seconds_between_posts

    @model_validator(mode="after")
    def _match_keys_to_kind(self) -> Self:
        for key, field in DestinationSettings.model_fields.items():
            if key not in ("kind", *_KEYS[self.kind]) and getattr(self, key) != field.default:
                kinds = tuple(f'"{kind}"' for kind, keys in _KEYS.items() if key in keys)
                if "kind" not in self.model_fields_set:
                    bot = kind_at(self.url.get_secret_value())
                    kinds = (f'"{bot}"',) if bot and key in _KEYS[bot] else kinds
                    raise Invalid(
                        "`{key}` is set, so add kind = {kinds: or }", key=key, kinds=kinds
                    )
                template = 'it belongs to kind = {kinds: or }, not "{kind}"; remove it'
                raise KeyFault(key, template, kinds=kinds, kind=self.kind)
        for key, example in _REQUIRED.get(self.kind, {}).items():
            if not getattr(self, key):
                raise Invalid("set `{key}`, for example {example}", key=key, example=example)
        return self

    @model_validator(mode="after")
    def _check_mail(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise Invalid("set both `username` and `password`, or neither")
        if self.kind == "email" and not (self.sender or re.fullmatch(_MAILBOX, self.username)):
            raise Invalid('set `sender`, for example "hotbrief <news@example.com>"')
        return self

    @model_validator(mode="after")
    def _check_url(self) -> Self:
        if self.kind == "apprise" and (self.proxy or "").startswith("socks"):
            raise KeyFault("proxy", "Apprise takes only an http:// or https:// proxy")
        try:
            if self.url:
                check = _apprise_url if self.kind == "apprise" else address("http", "https")
                check(self.url.get_secret_value())
        except ValueError as error:
            raise KeyFault("url", "{cause}", cause=words_of(error)) from None
        return self

    @model_validator(mode="after")
    def _check_bot(self) -> Self:
        kind = kind_at(self.url.get_secret_value())
        if kind not in ("", self.kind) and self.kind != "apprise":
            raise KeyFault(
                "url",
                'it leads to a {app} bot; set kind = "{kind}"',
                app=BOTS[kind].whom,
                kind=kind,
            )
        require_signing(self.kind, self.secret)
        return self


def _apprise_url(url: str) -> object:
    if not find_spec("apprise"):
        raise Invalid("Apprise is an extra: run `pip install apprise` in hotbrief's environment")
    from channels.apprise import service_at

    return service_at(url)
