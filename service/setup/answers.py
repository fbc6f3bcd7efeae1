import re
from dataclasses import dataclass, field
from typing import Any

from channels.group_bots import kind_at
from service.config.load import ConfigError, validated
from service.config.models import OLLAMA_URL
from service.config.settings import Settings

KEYED_ENGINES = ("bocha", "zhipu")
"""They want a key, and work in mainland China without a proxy."""
_CHAT_LINK = re.compile(r"^(?:https?://)?t\.me/(?:s/)?([a-z]\w+)(?:/\d+)?/?$", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Answers:
    """What the user chose; "" where nothing was."""

    bot_token: str = field(default="", repr=False)
    chat: str = ""
    alert_chat: str = ""
    group_url: str = field(default="", repr=False)
    group_secret: str = field(default="", repr=False)
    group_kind: str = ""
    model: str = ""
    search: str = ""
    search_key: str = field(default="", repr=False)
    search_url: str = ""
    proxy: str = field(default="", repr=False)
    telegram_url: str = ""
    ollama_url: str = OLLAMA_URL
    language: str = ""
    timezone: str = ""
    port: str = ""

    @property
    def bot_kind(self) -> str:
        """Of the group bot; "" if neither the user nor its address has said."""
        return self.group_kind or kind_at(self.group_url)

    def settings(self) -> Settings:
        """Checked as a file would be. Raises `ConfigError`."""
        if not (self.model.isprintable() and self.port != "0"):
            raise ConfigError("write the model's name on one line, and a port above 0")
        telegram = _given(token=self.bot_token, api_url=self.telegram_url, proxy=self.proxy)
        chat = _CHAT_LINK.sub(r"@\1", self.chat)
        channels = [{"kind": "telegram", "chat": chat}] if chat else []
        if self.group_url:
            group = _given(kind=self.bot_kind, url=self.group_url, secret=self.group_secret)
            channels.append({"name": "group" if chat else "main", **group})
        return validated(
            _given(
                language=self.language,
                timezone=self.timezone,
                server=_given(port=self.port),
                telegram=telegram,
                channels=channels,
                alerts=_given(chat=self.alert_chat),
                models=[{"name": self.model, "url": self.ollama_url}],
                search=[_given(kind=self.search, api_key=self.search_key, url=self.search_url)],
            )
        )


def _given(**values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
