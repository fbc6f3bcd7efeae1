"""The operator's files as one loading of the settings saw them, to tell when they have changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

_Seen = TypeVar("_Seen")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Look = Callable[[Path], object]

# One more than any such file may have, so that its reader can refuse it.
_MOST_BYTES = 1024 * 1024 + 1

_taking: ContextVar["Snapshot | None"] = ContextVar("snapshot", default=None)
_caches: list[Any] = []


@dataclass(frozen=True)
class _Failure:
    errno: int | None
    words: str | None


@dataclass(frozen=True)
class Snapshot:
    seen: dict[tuple[_Look, Path], object] = field(default_factory=dict, repr=False)

    @contextmanager
    def taking(self) -> Iterator[None]:
        """Within this, each file is read once, however many settings name it."""
        token = _taking.set(self)
        try:
            yield
        finally:
            _taking.reset(token)

    def changed(self) -> list[Path]:
        """By content and by name, as editors replace files and mounts misreport their times."""
        return [path for (look, path), was in self.seen.items() if _outcome(look, path) != was]

    @property
    def contents(self) -> dict[Path, bytes]:
        return {path: was for (_, path), was in self.seen.items() if isinstance(was, bytes)}

    @property
    def orphans(self) -> set[Path]:
        """A file that is mounted by itself stays as it was, when an editor replaces it outside."""
        return {p for (look, p), was in self.seen.items() if look is _is_orphan and was is True}


def observed(look: Callable[[Path], _Seen], path: Path) -> _Seen:
    """`look(path)`, noted in the snapshot that is being taken. Raises `OSError`."""
    if not (snapshot := _taking.get()):
        return look(path)
    if (look, path) not in snapshot.seen:
        snapshot.seen[look, path] = _outcome(look, path)
    if isinstance(outcome := snapshot.seen[look, path], _Failure):
        raise OSError(outcome.errno, outcome.words, str(path))
    return cast(_Seen, outcome)


def content_of(path: Path) -> bytes:
    """Cut just after 1 MB. Raises `OSError`."""
    content = observed(_read, path)
    observed(_is_orphan, path)
    return content


def word_cache(size: int) -> Callable[[_Function], _Function]:
    """An `lru_cache` of what is made from the operator's words, which `forget_words` empties."""

    def cached(function: _Function) -> _Function:
        _caches.append(lru_cache(size)(function))
        return cast(_Function, _caches[-1])

    return cached


def forget_words() -> None:
    """Or every edit of a long list would leave a copy of it behind."""
    for cache in _caches:
        cache.cache_clear()


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_BYTES)


def _is_orphan(path: Path) -> bool:
    return not path.stat().st_nlink


def _outcome(look: _Look, path: Path) -> object:
    try:
        return look(path)
    except OSError as error:
        return _Failure(error.errno, error.strerror)
