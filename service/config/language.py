"""The operator's language, where there are no settings to ask because they are at fault."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from service.config.load import usual_file
from service.config.settings import Settings

_MOST_BYTES = 64 * 1024
# Whatever its quotes, which may be the very fault.
_LINE = re.compile(rb"^\W*language\W+(zh|en)\b", re.IGNORECASE | re.MULTILINE)
_FIRST_TABLE = re.compile(rb"^[ \t]*\[", re.MULTILINE)
_COMMENT = re.compile(rb"#.*")


def language_at_a_glance(path: Path | None, environ: Mapping[str, str]) -> str:
    """By HOTBRIEF_LANGUAGE, else by a `language` line above the file's tables, else the default."""
    variables = {name.upper(): value for name, value in environ.items()}
    written, file = variables.get("HOTBRIEF_LANGUAGE", ""), path or usual_file()
    with suppress(OSError):
        if not written and file.is_file():  # a pipe has been read already
            with file.open("rb") as stream:
                top = _FIRST_TABLE.split(_COMMENT.sub(b"", stream.read(_MOST_BYTES)), 1)[0]
            written = line[1].decode() if (line := _LINE.search(top)) else ""
    return language_or_default(written)


def language_or_default(written: str) -> str:
    language = written.strip().lower()
    return language if language in ("zh", "en") else Settings.model_fields["language"].default
