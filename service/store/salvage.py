"""Reads around what cannot be read, and sets it aside before anything can overwrite it."""

import logging
import re
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf, isfinite
from typing import TypeVar

from service.common.reasons import Reason
from service.store.outbox import WORK, State, Work, queue_key
from service.store.protocol import (
    AddMember,
    Backend,
    Claim,
    Entry,
    Put,
    RemoveMember,
    Rename,
    Write,
    WrongKind,
)

Content = TypeVar("Content")

UNTOLD_KEY = "unreadable"
"""The index of what was set aside and not yet told, each as `NAME#SERIAL`."""
UNREADABLE = Reason("unreadable_record", "its record could not be read, and it may have been sent")
_KEPT_SECONDS = 365 * 86_400
_WORK_KEY = re.compile(r"work:(?P<channel>.+?):(?P<subject>(?:digest|watch):.+|[^:]+)")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Damage:
    key: str
    member: str | None = None


class Salvager:
    """A store in which what is unreadable reads as missing, or as its stand-in.

    A reader changes nothing. The next guarded commit moves what was met to `unreadable:KEY#SERIAL`.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._lock = threading.RLock()
        self._met: dict[_Damage, Callable[[], bool]] = {}
        """Each with a test of whether it is still there."""

    def values(self, keys: Sequence[str]) -> list[str | None]:
        found = self._each(self.backend.values, keys, _stand_in)
        return [
            text if text is None or (text and _is_text(text)) else self.reject(key, text)
            for key, text in zip(keys, found, strict=True)
        ]

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]:
        found = self._each(self.backend.hashes, keys, lambda key: {})
        for place, fields in enumerate(found):
            if not _is_text("".join((*fields, *fields.values()))):
                key, found[place] = keys[place], {}
                self._meet(_Damage(key), partial(_holds, self.backend.hashes, key, fields))
        return found

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        def read(keys: Sequence[str]) -> list[list[tuple[str, float]]]:
            return [self.backend.members(name, low, high) for name in keys]

        return self._sound(key, self._each(read, [key], lambda key: [])[0])

    def indexes(self, keys: Sequence[str]) -> list[list[tuple[str, float]]]:
        return list(map(self._sound, keys, self._each(self.backend.indexes, keys, lambda key: [])))

    def reject(self, key: str, text: str) -> str | None:
        self._meet(_Damage(key), partial(_holds, self.backend.values, key, text))
        return _stand_in(key)

    def reject_member(self, key: str, member: str) -> None:
        self._meet(_Damage(key, member), lambda: True)

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        is_due = bool(guard)
        while True:
            try:
                if is_due:
                    self._set_aside(guard)
                return self.backend.commit(writes, guard)
            except WrongKind as wrong:
                is_due = True
                for key in wrong.keys:
                    self._meet(_Damage(key), lambda: True)

    def entries(self) -> Iterator[Entry]:
        return self.backend.entries()

    def cautions(self) -> list[str]:
        return self.backend.cautions()

    def close(self) -> None:
        self.backend.close()

    def _sound(self, key: str, members: list[tuple[str, float]]) -> list[tuple[str, float]]:
        sound = []
        for member, score in members:
            if isfinite(score) and _is_text(member):
                sound.append((member, score))
            else:
                self.reject_member(key, member)
        return sound

    def _each(
        self,
        read: Callable[[Sequence[str]], list[Content]],
        keys: Sequence[str],
        instead: Callable[[str], Content],
    ) -> list[Content]:
        try:
            return read(keys)
        except WrongKind as error:
            wrong = set(error.keys)
        for key in wrong:
            self._meet(_Damage(key), partial(_is_refused, read, key))
        rest = iter(self._each(read, [key for key in keys if key not in wrong], instead))
        return [instead(key) if key in wrong else next(rest) for key in keys]

    def _meet(self, damage: _Damage, is_still_there: Callable[[], bool]) -> None:
        with self._lock:
            if damage not in self._met:
                what = "the record" if damage.member is None else "an entry of"
                _log.error("%s `%s` cannot be read, and is passed over", what, damage.key)
            self._met[damage] = is_still_there

    def _set_aside(self, guard: Claim | None) -> None:
        with self._lock:
            found = [damage for damage, is_still_there in self._met.items() if is_still_there()]
            writes = [write for damage in found for write in _setting_aside(damage)]
            if writes:  # the keys go first, as the other writes may need their names
                self.backend.commit(sorted(writes, key=lambda w: type(w) is not Rename), guard)
            self._met.clear()


def place_of(name: str) -> str:
    """Where a member of `UNTOLD_KEY` was put."""
    return f"{UNTOLD_KEY}:{name}"


def _setting_aside(damage: _Damage) -> Iterator[Write]:
    key, name = damage.key, f"{damage.key}#{uuid.uuid4().hex[:8]}"
    yield AddMember(UNTOLD_KEY, name, 0, _KEPT_SECONDS)
    if damage.member is not None:
        yield Put(place_of(name), legible(damage.member), _KEPT_SECONDS)
        yield RemoveMember(key, damage.member)
        return
    yield Rename(key, place_of(name), _KEPT_SECONDS)
    if text := _stand_in(key):
        yield Put(key, text, _KEPT_SECONDS)
    if named := _WORK_KEY.fullmatch(key):
        yield RemoveMember(queue_key(named["channel"]), named["subject"])


def _stand_in(key: str) -> str | None:
    """For the records whose absence would mean that something is still to be posted."""
    if not (named := _WORK_KEY.fullmatch(key)):
        return "1" if key.startswith(("seen:", "watched:", "channel:")) else None
    event = named["subject"].removesuffix("+notice")
    work = Work(
        channel=named["channel"],
        event=event,
        since=0,
        state=State.UNKNOWN,
        reason=UNREADABLE,
        notice=UNREADABLE if event != named["subject"] else "",
    )
    return WORK.put(work.id, work, _KEPT_SECONDS).value


def legible(text: str) -> str:
    """With the bytes that are not UTF-8 spelled out."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _is_text(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def _holds(read: Callable[[Sequence[str]], Sequence[object]], key: str, content: object) -> bool:
    with suppress(WrongKind):
        return read([key])[0] == content
    return True


def _is_refused(read: Callable[[Sequence[str]], object], key: str) -> bool:
    with suppress(WrongKind):
        read([key])
        return False
    return True
