"""The process in which parsers run. `isolation` starts it, and is its only caller."""

import logging
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from math import ceil
from typing import BinaryIO

from scrapers.errors import ScrapeError, unexpected

_PR_SET_PDEATHSIG = 1
_LEAST_MEMORY = 2**30
_MEMORY_PER_BYTE = 40


@dataclass(frozen=True)
class Job:
    function: Callable[[], object]
    seconds: float
    size: int
    """Of its input, in bytes."""


@dataclass(frozen=True)
class Outcome:
    value: object = None
    error: ScrapeError | None = None
    logged: tuple[tuple[str, int, str], ...] = ()
    """Each record's logger, level and message, for the parent, which knows the secrets to mask."""


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.records: list[tuple[str, int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append((record.name, record.levelno, self.format(record)))


def main() -> None:
    """Answers each job with None once it has begun, and then with its outcome."""
    _end_with_parent()
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A scraper that prints or reads must not disturb the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    import_module("scrapers.visit")  # while no job waits
    log = _Log()
    logging.basicConfig(handlers=[log], format="%(message)s")
    with suppress(OSError):
        while jobs.peek(1):
            _do(jobs, answers, log)
    os._exit(0)


def _do(jobs: BinaryIO, answers: BinaryIO, log: _Log) -> None:
    log.records.clear()
    job: Job = pickle.load(jobs)
    answers.write(pickle.dumps(None))
    answers.flush()
    _limit(job)
    try:
        answer = pickle.dumps(Outcome(job.function(), logged=tuple(log.records)))
    except BaseException as error:  # a private scraper may even call `exit`
        answer = pickle.dumps(Outcome(error=unexpected(error), logged=tuple(log.records)))
    _limit(None)
    with suppress(OSError):
        sys.stdout.flush()
    answers.write(answer)
    answers.flush()


def _end_with_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    if sys.platform == "linux":
        with suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _limit(job: Job | None) -> None:
    """The system holds these, whatever the job does and whether or not the parent still lives."""
    if sys.platform == "win32":
        return
    import resource

    signal.alarm(ceil(job.seconds) + 5 if job else 0)
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    memory = _LEAST_MEMORY + _MEMORY_PER_BYTE * job.size if job else most
    with suppress(ValueError, OSError):  # the user's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (memory, most))
