from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from service.config.fields import (
    NO_SECRET,
    Chat,
    Folded,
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
    url: _SecretUrl = NO_SECRET
    format: Annotated[Literal["json", "text", "feishu", "dingtalk", "wecom"], Folded] = "json"
    heartbeat_url: _SecretUrl = NO_SECRET
    proxy: Proxy = None
    after_failures: Positive = 3
    source_down_hours: _Hours = 1
    degraded_hours: _Hours = 3
    backlog_hours: _Hours = 2
    silent_hours: _Hours = 24
    no_trigger_minutes: Annotated[float, Field(ge=0)] | None = None

    @property
    def routes(self) -> tuple[str, ...]:
        """The names of those that are set."""
        return tuple(name for name in ("chat", "url") if getattr(self, name))
