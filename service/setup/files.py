"""Writes the configuration and its keyword file: both or neither, and over nothing."""

import os
import secrets
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from service.common.reasons import phrase
from service.config.load import ConfigError, load_settings
from service.config.settings import Settings
from service.setup.answers import Answers
from service.setup.template import config_text
from service.setup.trendradar import Imported


def refuse_existing(path: Path, imported: Imported) -> None:
    """Before any question, so that no answer is wasted."""
    for file in (path, _keyword_file(path)) if imported.keywords else (path,):
        if os.path.lexists(file):
            hint = phrase("move it away, or name another file with --config")
            raise ConfigError(
                "{path} exists, and is never overwritten; {hint}", path=file, hint=hint
            )


def write_files(path: Path, answers: Answers, imported: Imported) -> Settings:
    """What the file loads as. Raises `ConfigError`."""
    files = {_keyword_file(path): imported.keywords} if imported.keywords else {}
    keyword_file = next((file.name for file in files), "")
    text = config_text(answers.settings(), secrets.token_hex(24), imported, keyword_file)
    files[path] = text.encode()
    try:
        with ExitStack() as undo:
            path.parent.mkdir(parents=True, exist_ok=True)
            for file, content in files.items():
                with open(file, "xb", opener=partial(os.open, mode=0o600)) as stream:
                    undo.callback(file.unlink)
                    stream.write(content)
            settings = load_settings(path, {})
            undo.pop_all()
    except OSError as error:
        raise ConfigError(
            "{path} cannot be written: {cause}", path=error.filename or path, cause=error.strerror
        ) from None
    return settings


def _keyword_file(path: Path) -> Path:
    return path.parent / f"{path.stem}.keywords.txt"
