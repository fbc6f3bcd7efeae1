"""Runs parsers in a process of their own, as only a process can be stopped.

A pattern or a C parser that is slow on some input holds up every thread of its process. Jobs go
through the quick lane, one at a time. One that turns out to be slow gives way, and goes on in the
slow lane. So slow jobs wait only for each other, and two processes are enough. The jobs of a
source that was too slow before go straight to the end of the slow lane.
"""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import inf
from typing import TypeVar, cast

from scrapers.errors import Crowded, ScrapeError, TooSlow
from scrapers.worker import Job, Outcome

Result = TypeVar("Result")

_START = "import sys; sys.path[:] = sys.argv[1:]; from scrapers.worker import main; main()"
_START_SECONDS = 30
# Short, so that its memory is free again for the stages after scraping.
_IDLE_SECONDS = 1
_CHECK_SECONDS = 0.05
_MEGABYTE = 2**20
_QUICK_SECONDS = 0.5
"""Several times what an ordinary job takes. Each megabyte may take a second more."""
# With the slow lane taken, a job must start again there, so it is given longer first.
_PATIENCE = 3
_MOST_PATIENT_SECONDS = 6
# Hot lists overtake large feeds, which still have their turn.
_YIELDS_SECONDS_PER_MEGABYTE = 10
_BYTES_FOR_TWICE_THE_TIME = 5 * _MEGABYTE
# A process keeps much of the memory that a larger job took.
_LARGEST_FOR_REUSE = 8 * _MEGABYTE


_Place = tuple[float, float]

_holds: list[None] = []
"""One for each caller that keeps the idle worker alive."""


@dataclass(frozen=True)
class Owner:
    """The source that a job is for."""

    name: str = ""
    slow_at: float = 0
    """When it was last tried, if it was then too slow. The earliest goes first."""


NO_OWNER = Owner()


class _Lane:
    """A lock that goes to the waiter with the lowest place."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_taken = False
        self.waiting: dict[threading.Event, _Place] = {}

    def enter(self, place: _Place, until: float) -> bool:
        turn = threading.Event()
        with self._lock:
            if not self._is_taken:
                self._is_taken = True
                return True
            self.waiting[turn] = place
        turn.wait(None if until == inf else until - time.monotonic())
        with self._lock:
            return self.waiting.pop(turn, None) is None

    def leave(self) -> None:
        with self._lock:
            self._is_taken = bool(self.waiting)
            if self.waiting:
                turn = min(self.waiting, key=self.waiting.__getitem__)
                del self.waiting[turn]
                turn.set()


class _Worker:
    """A process, and the thread that talks to it. Linux ends the process with that thread."""

    def __init__(self, idle: list["_Worker"]) -> None:
        self.jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self.answers: queue.SimpleQueue[Outcome | Exception | None] = queue.SimpleQueue()
        self._idle = idle
        self._process: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._tend, name="parser", daemon=True).start()

    @property
    def has_died(self) -> bool:
        return self._process.done() and self._process.result().poll() is not None

    def end(self) -> None:
        self.jobs.put(None)
        self._process.add_done_callback(lambda process: process.result().kill())

    def _tend(self) -> None:
        command, pipe = [sys.executable, "-c", _START, *map(str, sys.path)], subprocess.PIPE
        try:
            with subprocess.Popen(command, stdin=pipe, stdout=pipe) as process:
                self._process.set_result(process)
                try:
                    while self._relay(process):
                        pass
                finally:
                    process.kill()
        except Exception as error:
            self.answers.put(error)

    def _relay(self, process: subprocess.Popen[bytes]) -> bool:
        assert process.stdin
        assert process.stdout
        if not (job := self._next_job()):
            return False
        pickle.dump(job, process.stdin)
        process.stdin.flush()
        for _ in ("begun", "outcome"):
            self.answers.put(pickle.load(process.stdout))
        return True

    def _next_job(self) -> Job | None:
        while True:
            with suppress(queue.Empty):
                return self.jobs.get(timeout=_IDLE_SECONDS)
            if _holds:
                continue
            with suppress(ValueError):  # it has just been taken
                self._idle.remove(self)
                return None


class _Pool:
    def __init__(self) -> None:
        self.quick, self.slow = _Lane(), _Lane()
        self._idle: list[_Worker] = []

    def take(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self._idle.pop()).has_died:
                worker.end()
            return worker
        return _Worker(self._idle)

    def give_back(self, worker: _Worker, is_reusable: bool) -> None:
        if is_reusable and not self._idle:
            self._idle.append(worker)
        else:
            worker.end()


class _Passage:
    """One job's way through the lanes."""

    def __init__(self, pool: _Pool, job: Job, until: float) -> None:
        self._pool, self._job, self._until = pool, job, until
        self._usual_seconds = _QUICK_SECONDS + job.size / _MEGABYTE
        self._lane = pool.quick
        self._ran = 0.0

    def outcome(self, slow_at: float) -> Outcome:
        yields = _YIELDS_SECONDS_PER_MEGABYTE * self._job.size / _MEGABYTE
        place = slow_at, time.monotonic() + yields
        for lane in [self._pool.slow] if slow_at else [self._pool.quick, self._pool.slow]:
            if time.monotonic() >= self._until or not lane.enter(place, self._until):
                break
            self._lane = lane
            try:
                if outcome := self._attempt():
                    return outcome
            finally:
                self._lane.leave()
        raise self._late()

    def _attempt(self) -> Outcome | None:
        """None if it had to give way."""
        worker, outcome = self._pool.take(), None
        worker.jobs.put(self._job)
        try:
            outcome = self._await(worker)
        finally:
            is_reusable = bool(outcome) and self._job.size <= _LARGEST_FOR_REUSE
            self._pool.give_back(worker, is_reusable)
        return outcome

    def _await(self, worker: _Worker) -> Outcome | None:
        sent, begun = time.monotonic(), inf
        while True:
            with suppress(queue.Empty):
                answer = worker.answers.get(timeout=_CHECK_SECONDS)
                if isinstance(answer, Exception):
                    raise _ended(type(answer).__name__) from answer
                if answer:
                    return answer
                begun = time.monotonic()
            now = time.monotonic()
            self._ran = max(self._ran, now - begun)
            if now >= min(self._until, begun + self._job.seconds):
                raise self._late()
            if min(now, begun) - sent > _START_SECONDS:
                raise _ended("TimeoutError")
            if self._lane is self._pool.quick and self._must_start_again():
                return None

    def _must_start_again(self) -> bool:
        quick, slow = self._pool.quick, self._pool.slow
        if self._ran < _QUICK_SECONDS or not quick.waiting:
            return False
        if slow.enter((0, 0), until=0):
            self._lane = slow
            quick.leave()
            return False
        return self._ran > min(_PATIENCE * self._usual_seconds, _MOST_PATIENT_SECONDS)

    def _late(self) -> ScrapeError:
        is_to_blame = self._ran >= min(self._usual_seconds, self._job.seconds)
        return TooSlow(self._ran) if is_to_blame else Crowded("timed out behind other sources")


def _ended(cause: str) -> ScrapeError:
    return ScrapeError("its parser ended without an answer ({cause})", cause=cause)


_pool = _Pool()

if hasattr(os, "register_at_fork"):  # the workers stay with the parent
    os.register_at_fork(after_in_child=lambda: vars(_pool).update(vars(_Pool())))


def warm_up() -> None:
    """Start a worker now, while the first answers are on their way."""
    _pool.give_back(_pool.take(), is_reusable=True)


@contextmanager
def keeping_worker() -> Iterator[None]:
    """The idle worker stays meanwhile, with whatever a private scraper has stored in it."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()


def isolated(
    function: Callable[[], Result],
    seconds: float,
    until: float = inf,
    size: int = 0,
    owner: Owner = NO_OWNER,
) -> Result:
    """The result within `seconds` of work, and by the monotonic time `until`.

    `function` and its result must pickle. `size` is the bytes that it reads, for which it gets
    more time. Raises only `ScrapeError`.
    """
    seconds *= 1 + size / _BYTES_FOR_TWICE_THE_TIME
    outcome = _Passage(_pool, Job(function, seconds, size), until).outcome(owner.slow_at)
    subject = owner.name and f"source {owner.name}: "
    for name, level, message in outcome.logged:
        logging.getLogger(name).log(level, "%s%s", subject, message)
    if outcome.error:
        raise outcome.error
    return cast(Result, outcome.value)
