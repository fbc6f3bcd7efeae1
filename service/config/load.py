"""Reads the file, lays the environment over it, and words what is wrong."""

import io
import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from service.common.reasons import N_, Fault, Text, at_key, joined, known, phrase, words_of
from service.common.snapshot import content_of, observed
from service.config.escapes import escaped_places
from service.config.fields import KeyFault, Section
from service.config.settings import Settings

_PREFIX = "hotbrief_"
_MAX_BYTES = 1024 * 1024
_SQLITE = "sqlite:///"
_PATHS = (
    ("sources", "module"),
    ("channels", "keyword_file"),
    ("channels", "watch_file"),
    ("digests", "keyword_file"),
    ("digests", "folder"),
    ("timeline", "folder"),
    ("prompts", "folder"),
)
_FIXES = {
    "missing": "this key is required; add it",
    "tuple_type": "write a list; entries such as sources take double brackets, [[sources]]",
    "model_type": "write a table: a [heading] in single brackets, then its keys",
}
_ESCAPED = N_(
    "{key}: a backslash in double quotes has made a control character of the next letter; {hint}"
)
_SINGLE_QUOTES = phrase(r"use single quotes, as in '/\bAI\b/' or 'C:\news'")
_TWICE = phrase("in JSON, write each backslash twice")
_ASCII_MARKS = str.maketrans("“”‘’【】、。", "\"\"''[],.")


class ConfigError(Fault):
    """The configuration is wrong. Each line names a key and its fix, and never a secret."""

    code = ""
    first: Text = ""
    """For wrong values: the first one's, without its key."""


@dataclass(frozen=True)
class Written:
    """What the user set, before any check or default."""

    file: Path | None
    values: dict[str, Any] = field(repr=False)
    variables: dict[str, list[str]]
    """Each that took effect, in order, with the keys that lead to its setting."""


def usual_file() -> Path:
    return user_config_path("hotbrief") / "config.toml"


def load_settings(path: Path | None, environ: Mapping[str, str]) -> Settings:
    return validated(read_written(path, environ).values)


def read_written(path: Path | None, environ: Mapping[str, str]) -> Written:
    """With no `path`, the file in the user's configuration folder is read if there is one."""
    path = path or (usual_file() if observed(Path.exists, usual_file()) else None)
    values, variables = _read(path) if path else {}, {}
    # Not pydantic-settings, which cannot reach into a list, where keys and cookies live.
    for name in sorted(environ, key=lambda name: (name.count("__"), len(name), name)):
        if not name.lower().startswith(_PREFIX):
            continue
        keys = name.lower().removeprefix(_PREFIX).split("__")
        if keys[1:] or keys[0] in Settings.model_fields:
            _override(values, keys, _decoded(environ[name], name, keys), name)
            variables[name] = keys
        elif meant := _with_two_underscores(keys[0]):
            meant = (_PREFIX + meant).upper()
            raise ConfigError(
                "{name}: no such setting; did you mean {meant}?", name=name, meant=meant
            )
    return Written(path, values, variables)


def validated(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        complaints = list(map(_complaint, error.errors()))
    lines = tuple(at_key(key, cause) if key else cause for key, cause in complaints)
    refusal = ConfigError("{lines:\n}", lines=lines)
    refusal.first = complaints[0][1]
    raise refusal


def key_at(place: Iterable[str | int]) -> str:
    """As in `sources[0].url`."""
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")


def _with_two_underscores(path: str) -> str | None:
    """Any other name may belong to another program, as Qinglong's HOTBRIEF_URL does."""
    table, _, key = path.partition("_")
    section = Settings.model_fields[table].default if table in Settings.model_fields else None
    is_key = isinstance(section, Section) and key in type(section).model_fields
    return f"{table}__{key}" if is_key else None


def _read(path: Path) -> dict[str, Any]:
    try:
        if len(content := content_of(path)) > _MAX_BYTES:
            raise ConfigError("{path} is larger than 1 MB", path=path)
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
        for place in escaped_places(text, tomllib.loads):
            raise ConfigError(_ESCAPED, key=key_at(place), hint=_SINGLE_QUOTES)
        values: dict[str, Any] = _tidied(tomllib.loads(text))
    except OSError as error:
        raise ConfigError(
            "{path} cannot be read: {cause}", path=path, cause=error.strerror
        ) from None
    except UnicodeDecodeError:
        raise ConfigError("{path} is not UTF-8 text; save it as UTF-8", path=path) from None
    except tomllib.TOMLDecodeError as error:
        cause = joined((words_of(error), _syntax_fix(text, error)))
        raise ConfigError("{path} is not valid TOML: {cause}", path=path, cause=cause) from None
    _anchor_paths(values, Path(observed(os.path.realpath, path)).parent)
    return values


def _syntax_fix(text: str, error: tomllib.TOMLDecodeError) -> Text:
    """It quotes one mark at most, as the line may hold a secret."""
    if re.search("Unescaped|hex value|Escaped character", str(error)):
        return phrase("for a backslash, {hint}", hint=_SINGLE_QUOTES)
    if not (place := re.search(r"line (\d+), column (\d+)", str(error))):
        return ""
    rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :]
    if rest.startswith("```"):
        return phrase("delete the lines of ```, which only frame an example")
    mark = unicodedata.normalize("NFKC", rest[:1]).translate(_ASCII_MARKS)
    if mark == rest[:1] or not mark.isascii():
        return ""
    if mark.isspace():
        return phrase("a wide or non-breaking space is there; type a plain one")
    template = "type `{mark}` on an English keyboard, in place of `{typed}`"
    return phrase(template, mark=mark, typed=rest[0])


def _anchor_paths(values: dict[str, Any], folder: Path) -> None:
    """A relative path is beside the file, wherever cron happens to start us."""
    match values:
        case {"store": {"url": str(url)}} if url.startswith(_SQLITE) and not url.endswith("/"):
            values["store"]["url"] = f"{_SQLITE}{folder / Path(url[len(_SQLITE) :]).expanduser()}"
    for table, key in _PATHS:
        entries = values.get(table)
        for entry in entries if isinstance(entries, list) else [entries]:
            if not isinstance(entry, dict):
                continue
            path = entry.get(key)
            if path and isinstance(path, str) and (key != "module" or path.endswith(".py")):
                entry[key] = str(folder / os.path.expanduser(path))  # noqa: PTH111 (Path's raises)


def _tidied(value: Any) -> Any:
    """Keys in lower case, and text without stray spaces."""
    if isinstance(value, dict):
        tidy: dict[str, Any] = {}
        for written, inner in value.items():
            if (key := written.strip().lower()) in tidy:
                raise ConfigError(
                    "{key}: it is set twice, in different letter case; keep one", key=key
                )
            tidy[key] = inner if key == "extra_body" else _tidied(inner)
        return tidy
    if isinstance(value, list):
        return [_tidied(inner) for inner in value]
    return value.strip() if isinstance(value, str) else value


def _decoded(text: str, variable: str, keys: list[str]) -> Any:
    if text.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            if any(escaped_places(text, json.loads, tuple(keys))):
                raise ConfigError(_ESCAPED, key=variable, hint=_TWICE)
            return _tidied(json.loads(text))
    if any(escaped_places(text, str, tuple(keys))):
        raise ConfigError(_ESCAPED, key=variable, hint=_SINGLE_QUOTES)
    return text.strip()


def _override(values: Any, keys: list[str], value: Any, variable: str) -> None:
    key, *deeper = keys
    slot: str | int = key
    if isinstance(values, list) and key.isdecimal() and int(key) <= len(values):
        slot = int(key)
        values += [{}] * (slot == len(values))
    elif not isinstance(values, dict):
        raise ConfigError(
            "{variable}: no such setting; a list's entries count from 0, no gaps", variable=variable
        )
    if not deeper:
        values[slot] = value
        return
    if isinstance(values, dict):
        values.setdefault(slot, [] if deeper[0].isdecimal() else {})
    _override(values[slot], deeper, value, variable)


def _complaint(error: ErrorDetails) -> tuple[str, Text]:
    cause = error.get("ctx", {}).get("error")
    place = [*error["loc"], cause.key] if isinstance(cause, KeyFault) else error["loc"]
    key = key_at(step for step in place if step != "[key]")
    if cause:
        return key, words_of(cause) if isinstance(cause, Exception) else str(cause)
    return key, phrase(fix) if (fix := _FIXES.get(error["type"])) else pydantic_words(error)


def pydantic_words(error: ErrorDetails) -> Text:
    return known(error["msg"].replace("Input", "it", 1))
