"""Reads the settings again for a running service, and refuses what looks half saved."""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from service.common.reasons import Reason, Text, about, reason_of
from service.common.snapshot import Snapshot, content_of, forget_words
from service.config.lines import line_of
from service.config.load import ConfigError, load_settings, usual_file
from service.config.settings import Settings

# How long the files must stay as they were read; longer if they may be only partly written.
_QUIET_SECONDS, _DOUBTFUL_SECONDS = 0.2, 1.0
_TRIES = 3
# Left out, these mean the live sites, DuckDuckGo and the terminal.
_NEVER_DROPPED = ("sources", "search", "channels")
_HAS_TEXT = re.compile(r"^[^\S\n]*[^#\s]", re.MULTILINE)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Edit:
    settings: Settings
    """As written; with a fault, the last good ones."""
    fault: Text = ""


class Edits:
    def __init__(
        self, path: Path | None, environ: Mapping[str, str], settings: Settings, seen: Snapshot
    ) -> None:
        """`settings` were loaded while `seen` was taken."""
        self._path, self._environ = path, environ
        self._good = self._seen = seen
        self.current = Edit(settings)
        self._counts_links = not seen.orphans  # some file systems do not
        self._is_trial = not (settings.store.url or "channels" in settings.model_fields_set)
        self._first_code: dict[str, bytes | None] = {}
        self._note_code(settings, seen)

    def latest(self) -> Edit:
        """The same object for as long as nothing changes."""
        # A fault is tried again anyway: it may lie outside the files, as a missing package does.
        if not (self.current.fault or self._seen.changed()):
            return self.current
        for _ in range(_TRIES):
            seen = Snapshot()
            edit = self._read(seen)
            if seen == self._seen and edit.fault and edit.fault == self.current.fault:
                break
            time.sleep(_DOUBTFUL_SECONDS if edit.fault or self._is_cut(seen) else _QUIET_SECONDS)
            if not seen.changed():
                self.current, self._seen = edit, seen
                self._good = self._good if edit.fault else seen
                break
        return self.current

    def out_of_reach(self) -> Iterator[str]:
        """What has changed, but cannot be read again: a mounted file, or a scraper's code."""
        if self._counts_links:
            yield from sorted(map(str, self._good.orphans))
        contents = self._good.contents
        for index, source in enumerate(self.current.settings.sources):
            if self._first_code.get(source.module) != contents.get(Path(source.module)):
                yield f"sources[{index}].module"

    def _read(self, seen: Snapshot) -> Edit:
        # Once a file has been read, its absence is a fault, and no call for the defaults.
        path = self._path or (usual_file() if usual_file() in self._good.contents else None)
        file, settings = path or usual_file(), self.current.settings
        if self._seen.changed():
            forget_words()
        try:
            with seen.taking():
                settings = load_settings(path, self._environ)
            fault = self._unfit(settings, file)
        except ConfigError as error:
            fault = _located(error, file, _text(seen.contents.get(file, b"")))
        except (Exception, SystemExit) as error:  # a private scraper may even exit
            _log.debug("the settings cannot be loaded", exc_info=True)
            fault = about(str(file), repr(error))
        if fault := self._emptied(seen) or fault:
            return Edit(self.current.settings, fault)
        self._note_code(settings, seen)
        return Edit(settings)

    def _note_code(self, settings: Settings, seen: Snapshot) -> None:
        for module in {s.module for s in settings.sources if s.module.endswith(".py")}:
            with seen.taking(), suppress(OSError):
                self._first_code.setdefault(module, content_of(Path(module)))

    def _is_cut(self, seen: Snapshot) -> bool:
        before = self._good.contents
        return any(
            before.get(path, now) != now and before[path].startswith(now)
            for path, now in seen.contents.items()
        )

    def _emptied(self, seen: Snapshot) -> Text:
        """An empty keyword file would let everything through."""
        before = self._good.contents
        for path, now in seen.contents.items():
            if _HAS_TEXT.search(_text(before.get(path, b""))) and not _HAS_TEXT.search(_text(now)):
                return Reason(
                    "emptied",
                    "{file} is now empty",
                    fix="save it again; if you meant to empty it, restart `serve`",
                    file=str(path),
                )
        return ""

    def _unfit(self, settings: Settings, file: Path) -> Text:
        before, now = self.current.settings.model_fields_set, settings.model_fields_set
        for key in _NEVER_DROPPED:
            if key in before - now:
                return Reason(
                    "dropped",
                    "{file} no longer has `{key}`, so it may be only partly saved",
                    fix="save it again; to use the default instead, restart `serve`",
                    file=str(file),
                    key=key,
                )
        if self._is_trial and "channels" in now:
            return Reason(
                "needs_restart",
                "{file} now has `channels`, which do not use the trial's store",
                fix="restart `serve`",
                file=str(file),
            )
        return ""


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace")


def _located(error: ConfigError, file: Path, text: str) -> Text:
    """With the file and the line, unless it has them."""
    cause, words = reason_of(error), str(error)
    if re.search(r"\bline \d", words):
        return cause
    is_at_the_end = "end of document" in words
    line = text.rstrip().count("\n") + 1 if is_at_the_end else line_of(words.split(":")[0], text)
    if line:
        return Reason("at_line", "{file}, line {n}: {cause}", file=str(file), n=line, cause=cause)
    return cause if str(file) in words else about(str(file), cause)
