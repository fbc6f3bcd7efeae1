"""Runs passes, one at a time, and keeps their reports."""

import logging
import threading
from contextlib import ExitStack

from service.context.wiring import Services
from service.pipeline.execution import Busy, Execution, PassRequest
from service.pipeline.interruption import interrupted
from service.store.lease import LEASE_KEY
from service.store.reports import REPORTS, Report, Status

_RECENT_KEPT = 20

_log = logging.getLogger(__name__)


class Runner:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.stop = threading.Event()
        self._warned: set[str] = set()
        self._running = threading.Lock()
        # Dry runs, and passes during an outage of the store, are only here.
        self._recent: dict[str, Report] = {}

    def start(self, request: PassRequest) -> Execution:
        """Start a pass on its own thread, where it outlives its caller. Raises `Busy`."""
        if self.stop.is_set():
            raise Busy("The service is stopping.")
        if not self._running.acquire(blocking=False):
            raise Busy("Another pass is running.")
        with ExitStack() as cleanup:
            cleanup.callback(self._running.release)
            execution = Execution(self.services, request, self.stop)
            execution.take_lease(cleanup)
            self._recent = dict([*self._recent.items()][-_RECENT_KEPT:])
            self._recent[execution.report.id] = execution.report
            threading.Thread(target=self._finish, args=(execution, cleanup.pop_all())).start()
        return execution

    def wait(self) -> None:
        with self._running:
            pass

    def report(self, pass_id: str) -> Report | None:
        store = self.services.store
        if pass_id in self._recent:
            return self._recent[pass_id]
        [holder] = store.values([LEASE_KEY])
        report = REPORTS.get(store, pass_id)
        if report and report.status == Status.RUNNING and holder != pass_id:
            return interrupted(report)
        return report

    def _finish(self, execution: Execution, cleanup: ExitStack) -> None:
        try:
            with cleanup:
                report = self._recent[execution.report.id] = execution.run()
                for warning in set(report.outputs["warnings"]) - self._warned:
                    self._warned.add(warning)
                    _log.warning("%s", warning)
        finally:
            # Only now, so that a caller who triggers again at once is not refused.
            execution.progress.put(execution.report)
