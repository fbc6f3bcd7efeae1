from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from channels.group_bots import BOTS, kind_at
from service.config.destinations import require_signing
from service.config.fields import (
    NO_SECRET,
    Chat,
    Folded,
    KeyFault,
    Positive,
    Proxy,
    Secret,
    Section,
    address,
)


def _address(url: SecretStr) -> SecretStr:
    return SecretStr(address("http", "https")(url.get_secret_value())) if url else url


# Whoever has such an address can use it.
_SecretUrl = Annotated[Secret, AfterValidator(_address)]
_Hours = Annotated[float, Field(ge=0)]


class AlertSettings(Section):
    chat: Chat = None
    commands: bool = False
    url: _SecretUrl = NO_SECRET
    format: Annotated[Literal["json", "text", "feishu", "dingtalk", "wecom"], Folded] = "json"
    secret: Secret = NO_SECRET
    heartbeat_url: _SecretUrl = NO_SECRET
    proxy: Proxy = None
    after_failures: Positive = 3
    source_down_hours: _Hours = 1
    degraded_hours: _Hours = 3
    backlog_hours: _Hours = 2
    silent_hours: _Hours = 24
    no_trigger_minutes: Annotated[float, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _check_secret(self) -> Self:
        if self.secret and not self.bot_kind:
            raise KeyFault("secret", 'it signs only for format = "feishu" or "dingtalk"; remove it')
        require_signing(self.bot_kind, self.secret)
        return self

    @model_validator(mode="after")
    def _check_commands(self) -> Self:
        if self.commands and not self.chat:
            raise KeyFault("commands", "they are read in `alerts.chat`; set that too")
        return self

    @property
    def bot_kind(self) -> str:
        """Of the group bot at `url`, if it is one. Its address says more than `format`."""
        return kind_at(self.url.get_secret_value()) or (self.format if self.format in BOTS else "")

    @property
    def routes(self) -> tuple[str, ...]:
        """The names of those that are set."""
        return tuple(name for name in ("chat", "url") if getattr(self, name))
