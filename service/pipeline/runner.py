"""Runs passes, one at a time, and keeps their reports."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack

from service.context.wiring import Services
from service.pipeline.execution import Busy, Execution, PassRequest
from service.pipeline.interruption import interrupted
from service.store.lease import LEASE_KEY
from service.store.reports import REPORTS, Report, Status

_RECENT_KEPT = 20

_log = logging.getLogger(__name__)


class Runner:
    def __init__(
        self, services: Services, reload: Callable[[Services], Services] = lambda same: same
    ) -> None:
        self.services = services
        """Replaced when the settings change. Read it once for each job, and do not keep it."""
        self.stop = threading.Event()
        self._reload = reload
        self._reloading = threading.Lock()
        self._warned: set[str] = set()
        self._running = threading.Lock()
        # Dry runs, and passes during an outage of the store, are only here.
        self._recent: dict[str, Report] = {}

    def refresh(self) -> Services:
        """Take up any edit of the settings. A running pass keeps those that it began with."""
        with self._reloading:
            if (services := self._reload(self.services)) is not self.services:
                self.services, self._warned = services, set()
            return services

    def start(self, request: PassRequest, services: Services | None = None) -> Execution:
        """Start a pass on its own thread, where it outlives its caller. Raises `Busy`.

        A caller that has checked the request against `refresh()` passes those `services`.
        """
        if self.stop.is_set():
            raise Busy("The service is stopping.")
        if not self._running.acquire(blocking=False):
            raise Busy("Another pass is running.")
        with ExitStack() as cleanup:
            cleanup.callback(self._running.release)
            execution = Execution(services or self.refresh(), request, self.stop)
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
