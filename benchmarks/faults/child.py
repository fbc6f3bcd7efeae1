"""One pass in a process of its own, which asks its parent before and after every commit."""

import io
import logging
import os
import pickle
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from benchmarks.faults.rig import Rig
from scrapers import visit
from service.config.settings import Settings
from service.context.wiring import wire
from service.pipeline.execution import Busy, PassRequest
from service.pipeline.runner import Runner
from service.stages.scrape import stage as scraping
from service.store.protocol import Claim, Store, StoreError, Write
from service.store.reports import Report, Status
from tests.world.commands import FORKS

_MOST_CALM_PASSES = 20

_reaping = threading.Lock()  # `start` and `is_alive` reap, which two threads must not do at once


class Verdict(Enum):
    GO_ON = auto()
    FAIL = auto()
    REPEAT = auto()


class Child:
    def __init__(self, rig: Rig, lease_seconds: int = 1) -> None:
        rig.await_free_lease()
        self._pipe, theirs = FORKS.Pipe()
        arguments = (
            rig.world.settings | {"lease_seconds": lease_seconds},
            rig.world.folder,
            theirs,
        )
        self._process = FORKS.Process(target=_run_pass, args=arguments, daemon=True)
        with _reaping, theirs:
            self._process.start()

    def follow(self, at: Callable[[str], Verdict] = lambda place: Verdict.GO_ON) -> Report | None:
        """To the end of the process, which waits while `at` gets a place like `after select:9`."""
        report = None
        with self._pipe, suppress(EOFError, ConnectionError):
            while True:
                if isinstance(message := self._pipe.recv(), Report):
                    report = message
                else:
                    self._pipe.send(at(message))
        if report and "internal error" in (report.error or ""):
            raise RuntimeError(report.error)
        return report

    def signal(self, number: int) -> None:
        """Nothing is sent once it has exited, as its id may be another process's by then."""
        with _reaping, suppress(ProcessLookupError):
            if self._process.pid and self._process.is_alive():
                os.kill(self._process.pid, number)


def drain(rig: Rig) -> None:
    """Undisturbed passes, until one leaves nothing to do. The audit finds it if none does."""
    for _ in range(_MOST_CALM_PASSES):
        report = Child(rig, lease_seconds=30).follow()
        if report and report.status == Status.SUCCEEDED and not rig.backlog():
            return


def _run_pass(settings: dict[str, Any], folder: Path, parent: Connection) -> None:
    logging.disable()
    # To start a parser's process for each of these passes would take most of a trial's time.
    vars(visit)["isolated"] = lambda job, *_: pickle.loads(pickle.dumps(job))()
    vars(scraping)["warm_up"] = lambda: None
    services = wire(Settings.model_validate(settings), io.StringIO())
    store: Any = _Asking(services.store, parent)
    runner = Runner(replace(services, store=store, outage_file=folder / "outage.json"))
    with suppress(Busy):
        parent.send(runner.start(PassRequest()).result())


class _Asking:
    def __init__(self, store: Store, parent: Connection) -> None:
        self._store = store
        self._parent = parent

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        if threading.current_thread().name == "lease":  # renewals keep their own time
            return self._store.commit(writes, guard)
        site = _call_site()
        self._ask(f"before {site}")
        self._store.commit(writes, guard)
        if self._ask(f"after {site}") == Verdict.REPEAT:
            self._store.commit(writes, guard)
        return None

    def _ask(self, place: str) -> Verdict:
        self._parent.send(place)
        verdict: Verdict = self._parent.recv()
        if verdict == Verdict.FAIL:
            raise StoreError("the connection was dropped")
        return verdict


def _call_site() -> str:
    """The function that commits, with its line and its caller: one for each state change."""
    frames = (
        (frame.f_code.co_qualname, line)
        for frame, line in traceback.walk_stack(None)
        if frame.f_code.co_name not in ("_call_site", "commit", "save")
    )
    (name, line), (caller, _) = next(frames), next(frames)
    return f"{name}:{line} in {caller.rpartition('.')[2]}"
