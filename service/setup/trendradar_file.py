"""The parts of TrendRadar's config.yaml that matter here, in the layouts of versions 2 to 6."""

import re
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from service.common.reasons import at_key, phrase, words_of
from service.config.load import ConfigError, key_at, pydantic_words
from service.editorial.keyword_file import read_text

_MAX_BYTES = 1024 * 1024
# Each variable that overrides the file, with its keys under `notification`: older, then newer.
_PUSH_KEYS = {
    "ENABLE_NOTIFICATION": "enable_notification enabled",
    "PUSH_WINDOW_ENABLED": "silent_push.enabled push_window.enabled",
    **{
        f"PUSH_WINDOW_{end.upper()}": (
            f"silent_push.time_range.{end} push_window.time_range.{end} push_window.{end}"
        )
        for end in ("start", "end")
    },
    **{
        f"{app.upper()}_WEBHOOK_URL": f"webhooks.{app}_url channels.{app}.webhook_url"
        for app in ("feishu", "dingtalk", "wework")
    },
    **{
        f"{app}_{key}".upper(): f"webhooks.{app}_{key} channels.{app}.{key}"
        for app, keys in {
            "wework": "msg_type",
            "telegram": "bot_token chat_id",
            "email": "from password to smtp_server smtp_port",
            "ntfy": "server_url topic token",
            "bark": "url",
            "slack": "webhook_url",
        }.items()
        for key in keys.split()
    },
    "GENERIC_WEBHOOK_URL": "channels.generic_webhook.webhook_url",
}
_KEYS = {name: [f"notification.{k}" for k in keys.split()] for name, keys in _PUSH_KEYS.items()} | {
    "REPORT_MODE": ["report.mode"],
    "MAX_NEWS_PER_KEYWORD": ["report.max_news_per_keyword"],
}
_VARIABLE = re.compile(
    r"""\s*(?:export\s+)?(\w+)\s*=(?:\s*"(.*?)"|\s*'(.*?)'|(.*?))(?:\s+#.*|\s*)"""
)


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, values: Any) -> Any:
        """A key with nothing after it counts as left out."""
        if not isinstance(values, dict):
            return values
        tidy = {
            str(key).strip().lower(): value.strip() if isinstance(value, str) else value
            for key, value in values.items()
        }
        return {key: value for key, value in tidy.items() if value not in (None, "")}


class Source(_Part):
    id: str = ""
    name: str = ""
    url: str = ""
    enabled: bool = True
    max_age_days: float | None = None


class _Platforms(_Part):
    enabled: bool = True
    api_url: str = ""
    sources: list[Source] = []


class _Freshness(_Part):
    enabled: bool = True
    max_age_days: float = 3


class _Rss(_Part):
    enabled: bool = True
    freshness_filter: _Freshness = _Freshness()
    feeds: list[Source] = []


class _App(_Part):
    timezone: str = ""


class _Filter(_Part):
    method: str = "keyword"


def _nested(platforms: Any) -> Any:
    """Older versions have the list directly under `platforms`."""
    return {"sources": platforms} if isinstance(platforms, list) else platforms


class TrendRadar(_Part):
    app: _App = _App()
    platforms: Annotated[_Platforms, BeforeValidator(_nested)] = _Platforms()
    rss: _Rss = _Rss()
    filter: _Filter = _Filter()


def read_trendradar(file: Path) -> TrendRadar:
    """Raises `ConfigError`, which never quotes the file: it holds keys and passwords."""
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise ConfigError("{path} is larger than 1 MB", path=file)
        values = yaml.safe_load(file.read_bytes())
    except OSError as error:
        raise ConfigError(
            "{path} cannot be read: {cause}", path=file, cause=error.strerror
        ) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = phrase("check its quotes, and indent with spaces")
        raise ConfigError(
            "{path} is not valid YAML near line {line}; {hint}", path=file, line=line, hint=hint
        ) from None
    except yaml.YAMLError:
        raise ConfigError("{path} is not plain UTF-8 text; save it as UTF-8", path=file) from None
    except (ValueError, RecursionError):
        raise ConfigError(
            "{path} has a value that YAML cannot read, such as a bad date", path=file
        ) from None
    try:
        config = TrendRadar.model_validate(values if isinstance(values, dict) else {})
    except ValidationError as error:
        first = error.errors()[0]
        is_table = first["type"] == "model_type"
        fault = phrase("it should have keys under it") if is_table else pydantic_words(first)
        cause = at_key(file, at_key(key_at(first["loc"]), fault))
        raise ConfigError("{cause}", cause=cause) from None
    if not config.model_fields_set & {"platforms", "rss"}:
        raise ConfigError(
            "{path} has neither `platforms` nor `rss`, so it is not TrendRadar's", path=file
        )
    return config


def read_options(config: TrendRadar, env_file: Path) -> dict[str, str]:
    """Those that are set, by their variables' names. As in its Docker set-up, `.env` wins."""
    found = ((name, _at(config.model_extra, key)) for name, keys in _KEYS.items() for key in keys)
    options = {name: value for name, value in found if value}
    try:
        lines = read_text(env_file).splitlines() if env_file.is_file() else []
    except ValueError as error:
        raise ConfigError("{cause}", cause=words_of(error)) from None
    for line in filter(None, map(_VARIABLE.fullmatch, lines)):
        name, *spellings = line.groups("")
        if name in _KEYS and (value := "".join(spellings).strip()):
            options[name] = value
    return options


def _at(values: Any, key: str) -> str:
    for step in key.split("."):
        values = values.get(step) if isinstance(values, dict) else None
    parts = values if isinstance(values, list) else [values]
    return ";".join(str(part).strip() for part in parts if isinstance(part, str | int))
