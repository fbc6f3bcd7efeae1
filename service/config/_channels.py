import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from service.config._fields import (
    NO_SECRET,
    BaseUrl,
    Chat,
    Count,
    Folded,
    KeyFault,
    Language,
    Listed,
    Name,
    Pause,
    Positive,
    Proxy,
    Seconds,
    Secret,
    Section,
    Weight,
    one_of,
)
from service.editorial._keywords import Keywords, read_keywords
from service.editorial._lexicon import CATEGORIES
from service.editorial._quiet_hours import QuietHours

Category = Annotated[str, AfterValidator(one_of(CATEGORIES))]


def _bot_token(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"(\d+:[\w-]+)?", token.get_secret_value()):
        raise ValueError("paste the token as @BotFather gave it: digits, a colon, then letters")
    return token


def _all_categories(value: Any) -> Any:
    return CATEGORIES if str(value).lower() in ("all", "['all']") else value


def _quiet_hours(text: str) -> str:
    QuietHours.parse(text)
    return text


def _terms(terms: tuple[str, ...]) -> tuple[str, ...]:
    Keywords.of(terms, ())
    return terms


_Terms = Annotated[tuple[str, ...], Listed, AfterValidator(_terms)]


class TelegramSettings(Section):
    token: Annotated[Secret, AfterValidator(_bot_token)] = NO_SECRET
    api_url: BaseUrl = "https://api.telegram.org"
    proxy: Proxy = None
    seconds_between_posts: Pause = 3
    settle_seconds: Pause = 10
    resend_unknown: bool = False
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
        tuple[Category, ...] | None,
        Listed,
        BeforeValidator(_all_categories),
    ] = None
    category_weights: dict[Category, Weight] = {}  # noqa: RUF012 (pydantic copies defaults)
    include: _Terms = ()
    exclude: _Terms = ()
    keyword_file: str = ""
    interests: str = ""
    min_score: Annotated[float, Field(ge=0)] | None = None
    max_per_pass: Count = 5
    max_per_day: Count = 40
    max_first_pass: Count = 3
    max_age_hours: Annotated[float, Field(gt=0)] = 12
    quiet_hours: Annotated[str, AfterValidator(_quiet_hours)] = ""
    climb_notices: bool = False

    @model_validator(mode="after")
    def _match_chat_to_kind(self) -> Self:
        if self.kind == "telegram" and not self.chat:
            raise ValueError('set `chat`, for example "@my_channel"')
        if self.kind != "telegram" and self.chat and "kind" not in self.model_fields_set:
            raise ValueError('`chat` is set, so add kind = "telegram"')
        return self

    @model_validator(mode="after")
    def _read_keywords(self) -> Self:
        try:
            self.keywords  # noqa: B018 (read now, so that a bad file stops the start)
        except ValueError as error:
            raise KeyFault("keyword_file", str(error)) from None
        return self

    @cached_property
    def keywords(self) -> Keywords:
        own = Keywords.of(self.include, self.exclude)
        return (
            read_keywords(Path(self.keyword_file).expanduser()) | own if self.keyword_file else own
        )

    @cached_property
    def quiet(self) -> QuietHours:
        return QuietHours.parse(self.quiet_hours)

    def reads(self, source: str) -> bool:
        return self.sources is None or source in self.sources


class DigestSettings(Section):
    """Accepted so that a file may already name its digests; none is produced."""

    name: Name = "daily"
    at: str = "08:30"
    channels: Annotated[tuple[str, ...], Listed] = ()
