import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from service.config._fields import (
    NO_SECRET,
    BaseUrl,
    Chat,
    Count,
    Folded,
    Language,
    Listed,
    Name,
    Pause,
    Positive,
    Proxy,
    Seconds,
    Secret,
    Section,
    one_of,
)

CATEGORIES = (
    *("tech", "finance", "policy", "world", "safety", "society", "science"),
    *("sports", "entertainment"),
)


def _bot_token(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"(\d+:[\w-]+)?", token.get_secret_value()):
        raise ValueError("paste the token as @BotFather gave it: digits, a colon, then letters")
    return token


def _all_categories(value: Any) -> Any:
    return CATEGORIES if str(value).lower() in ("all", "['all']") else value


class TelegramSettings(Section):
    token: Annotated[Secret, AfterValidator(_bot_token)] = NO_SECRET
    api_url: BaseUrl = "https://api.telegram.org"
    proxy: Proxy = None
    seconds_between_posts: Pause = 3
    settle_seconds: Pause = 10
    # Telegram may sit out a flood wait of up to 8 s before it answers.
    timeout_seconds: Seconds = 20


class ChannelSettings(Section):
    name: Name = "main"
    kind: Annotated[Literal["terminal", "telegram"], Folded] = "terminal"
    chat: Chat = None
    topic: Positive | None = None
    language: Language | None = None
    sources: Annotated[tuple[str, ...] | None, Listed] = None
    categories: Annotated[
        tuple[Annotated[str, AfterValidator(one_of(CATEGORIES))], ...] | None,
        Listed,
        BeforeValidator(_all_categories),
    ] = None
    min_score: Annotated[float, Field(ge=0)] | None = None
    max_per_pass: Count = 5
    max_per_day: Count = 40
    max_first_pass: Count = 3
    max_age_hours: Annotated[float, Field(gt=0)] = 12

    @model_validator(mode="after")
    def _match_chat_to_kind(self) -> Self:
        if self.kind == "telegram" and not self.chat:
            raise ValueError('set `chat`, for example "@my_channel"')
        if self.kind != "telegram" and self.chat and "kind" not in self.model_fields_set:
            raise ValueError('`chat` is set, so add kind = "telegram"')
        return self

    def reads(self, source: str) -> bool:
        return self.sources is None or source in self.sources


class AlertSettings(Section):
    chat: Chat = None
    after_failures: Positive = 3


class DigestSettings(Section):
    """Accepted so that a file may already name its digests; none is produced."""

    name: Name = "daily"
    at: str = "08:30"
    channels: Annotated[tuple[str, ...], Listed] = ()
