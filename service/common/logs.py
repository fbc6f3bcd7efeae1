import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

# A process runs one pass at a time, on many threads, which a context variable would not reach.
_running: list[str] = []


class _Formatter(logging.Formatter):
    def __init__(self, redact: Callable[[str], str], as_json: bool) -> None:
        super().__init__()
        self._redact = redact
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message, run_id = self._redact(super().format(record)), next(iter(_running), None)
        time = (
            datetime.fromtimestamp(record.created, UTC).astimezone().isoformat(timespec="seconds")
        )
        if self._as_json:
            entry = {"time": time, "level": record.levelname, "run_id": run_id, "message": message}
            return json.dumps(entry, ensure_ascii=False)
        return " ".join(filter(None, (time, record.levelname, run_id and f"[{run_id}]", message)))


def start_logging(redact: Callable[[str], str], level: int, as_json: bool) -> None:
    """Libraries stay at WARNING: below it, httpx logs addresses, which hold the bot token."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(redact, as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("service").setLevel(level)


def restyle_logging(redact: Callable[[str], str], as_json: bool) -> None:
    """In place, so that no line slips out unmasked between two handlers."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler.formatter, _Formatter):
            handler.setFormatter(_Formatter(redact, as_json))


@contextmanager
def logging_as(run_id: str) -> Iterator[None]:
    _running.append(run_id)
    try:
        yield
    finally:
        _running.remove(run_id)
