"""One pass from its lease to its report: the stages in order."""

import logging
import queue
import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from service.chat.polling import poll_in_pass
from service.common.logs import logging_as
from service.common.reasons import (
    Reason,
)
from service.config.settings import Settings
from service.context.log import line
from service.context.run import Pass
from service.context.wiring import Services
from service.operator.actions import carry_out_actions
from service.operator.renames import follow_renames
from service.pipeline.abridging import (
    abridged_inputs,
    abridged_lines,
    error_of,
    for_answer,
    for_store,
)
from service.pipeline.interruption import END_MARK, begin, note_reading
from service.sources.timeline import record
from service.stages.alert.stage import alert
from service.stages.deliver.stage import deliver, edit_posts, judge_delivery
from service.stages.digest.articles import keep_articles
from service.stages.digest.files import write_owed_files
from service.stages.digest.stage import Asked, digest_if_due
from service.stages.enrich.stage import enrich
from service.stages.merge.stage import merge
from service.stages.novelty.stage import check_novelty
from service.stages.scrape.stage import Reading, mark_read, scrape
from service.stages.select.stage import select
from service.stages.watch.sighting import note_hits
from service.stages.watch.stage import end_posted_hits, release_hits
from service.stages.write.revision import revise
from service.stages.write.stage import write
from service.store.digests import EDITION_INDEX
from service.store.events import EVENT_INDEX
from service.store.format import FORMAT_MARK, check_format
from service.store.lease import LEASE_KEY, Lease
from service.store.ledger import LEDGER_KEY
from service.store.outbox import BARE_KEY, posts_key, queue_key
from service.store.overlay import Overlay
from service.store.pause import HELD_BY_PAUSE
from service.store.protocol import AddMember, Claim, Conflict, StoreError, TrimMembers, Write
from service.store.reports import REPORT_INDEX, REPORTS, Report, StageReport, Status
from service.store.totals import counting
from service.store.usage import CALLS_KEY

_COUNTS = ("sources", "scraped", "new", "selected")
_CAUSES_KEPT = 3
_STOPPED = Reason("stopped", "stopped by a signal; unfinished work waits for the next pass")

_log = logging.getLogger(__name__)


class Busy(Exception):
    """Another pass is running, or the service is stopping."""


@dataclass(frozen=True)
class PassRequest:
    dry_run: bool = False
    sources: tuple[str, ...] = ()
    """Or groups. Empty means all."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """As the caller gave them, for the report."""
    digest: Asked | None = None
    """One to make now, whether or not it is due."""

    def complaint(self, settings: Settings) -> Reason | None:
        return settings.source_names.complaint(self.sources)


class Execution:
    """One pass. `progress` gets each stage as it starts and ends, and last the report."""

    def __init__(self, services: Services, request: PassRequest, stop: threading.Event) -> None:
        store = Overlay(services.store, services.clock) if request.dry_run else services.store
        self._claim = Claim(LEASE_KEY, str(uuid.uuid4()), services.settings.lease_seconds)
        self._request = request
        self._run = Pass(services, store, self._claim, request.dry_run, stop)
        self._stages: list[StageReport] = []
        inputs = abridged_inputs(request.inputs)
        self.report = Report(id=self._run.id, inputs=inputs, started=self._run.now)
        self.progress: queue.SimpleQueue[StageReport | Report] = queue.SimpleQueue()

    def take_lease(self, cleanup: ExitStack) -> None:
        run = self._run
        if run.dry_run:
            cleanup.callback(run.store.close)
        try:
            check_format(run.store)
            lease = Lease(run.store, self._claim)
            cleanup.callback(lease.release)
            run.took_lease, run.holds_lease = True, lease.is_held
        except Conflict:
            raise Busy("Another pass is running.") from None
        except StoreError as error:
            run.log.fail(error)

    def result(self) -> Report:
        """Wait for the end."""
        while not isinstance(update := self.progress.get(), Report):
            pass
        return update

    def run(self) -> Report:
        with logging_as(self._run.id):
            self._attempt()
            _log.info("%s: %s", self.report.status, self._run.log.failure or self._counts())
        return self.report

    def _attempt(self) -> None:
        run = self._run
        run.log.warnings += map(str, run.services.unapplied)
        if run.took_lease:
            with self._failing_softly():
                begin(run, [FORMAT_MARK, *self._saving_report(), *self._trimming()])
                run.log.warnings += run.store.cautions()
                self._pipeline()
        if run.stop.is_set():
            run.log.problem(_STOPPED)
        with self._failing_softly(), self._stage("alert"):
            alert(run)
        self.report = for_answer(self._final_report())
        with suppress(StoreError):
            run.commit([*self._saving_report(), counting(run.store, self.report), END_MARK])

    def _pipeline(self) -> None:
        run = self._run
        self._read_sources()
        with self._stage("select"):
            poll_in_pass(run)
            carry_out_actions(run)
            jobs = select(run)
        with self._stage("enrich"):
            findings = enrich(run, jobs)
        with self._stage("write"):
            write(run, jobs, findings)
        with self._stage("deliver"):
            carry_out_actions(run)  # one given while the model wrote may stop a post
            release_hits(run)
            deliver(run)
            end_posted_hits(run)
            # Only now, so that no old post delays a new one.
            if not run.is_paused and revise(run):
                edit_posts(run)
        with self._stage("digest"):
            digest_if_due(run, self._request.digest)
            write_owed_files(run)
            carry_out_actions(run)
        judge_delivery(run)
        if run.is_paused:
            run.log.warnings.append(str(HELD_BY_PAUSE))

    def _read_sources(self) -> None:
        """Apart, so that the listings are freed before the later stages."""
        run = self._run
        sources = list(run.settings.source_names.sources(self._request.sources or None).values())
        with self._stage("scrape"):
            follow_renames(run)
            readings = scrape(run, sources)
            _record(run, readings)
        with self._stage("novelty"):
            note_hits(run, readings)
            # A stop may have cut the watches short, so the next pass reads it all again.
            readings = [] if run.stop.is_set() else readings
            novelty = check_novelty(run, readings)
            keep_articles(run, readings, novelty)
        with self._stage("merge"):
            merge(run, novelty)
            mark_read(run, sources)
            note_reading(run, self.report)

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        run = self._run
        started, known, failure = run.elapsed, len(run.log.problems), run.log.failure
        stage = StageReport(name=name, status=Status.RUNNING, started=run.now + started)
        self.progress.put(stage)
        status = Status.FAILED
        try:
            yield
            if run.log.failure == failure:
                status = Status.PARTIAL if run.log.problems[known:] else Status.SUCCEEDED
        finally:
            problems, seconds = tuple(map(line, run.log.problems[known:])), run.elapsed - started
            stage = replace(stage, status=status, seconds=seconds, problems=problems)
            self._stages.append(replace(stage, problems=abridged_lines(problems)))
            self.progress.put(stage)

    @contextmanager
    def _failing_softly(self) -> Iterator[None]:
        try:
            yield
        except Conflict:
            self._run.log.fail(Reason("lease_lost", "the pass lost its lease, and stopped"))
        except Exception as error:  # even a bug must end in a report and count towards an alert
            if not isinstance(error, StoreError):
                _log.exception("internal error")
            self._run.log.fail(error)

    def _final_report(self) -> Report:
        run, log = self._run, self._run.log
        problems = list(map(line, log.problems))
        degraded = Status.PARTIAL if problems else Status.SUCCEEDED
        details = {"dry_run": run.dry_run, "posts": log.posts, "problems": problems}
        details |= {"warnings": log.warnings, "calls": [c.as_json() for c, _ in run.models.calls]}
        details["left_out"] = {}
        return replace(
            self.report,
            status=Status.FAILED if log.failure else degraded,
            error=line(log.failure or "") or error_of(problems) or None,
            causes=(log.failure,) if log.failure else tuple(log.problems[:_CAUSES_KEPT]),
            seconds=run.elapsed,
            outputs=self._counts() | details,
            tokens=run.models.tokens,
            stages=tuple(self._stages),
        )

    def _counts(self) -> dict[str, int]:
        run = self._run
        posted = 0 if run.dry_run else len(run.log.posts)
        return {**{name: run.log.counts[name] for name in _COUNTS}, "posted": posted}

    def _saving_report(self) -> list[Write]:
        report, seconds = for_store(self.report), self._run.settings.retention_seconds
        return [
            REPORTS.put(report.id, report, seconds),
            AddMember(REPORT_INDEX, report.id, report.started, seconds),
        ]

    def _trimming(self) -> list[Write]:
        settings = self._run.settings
        indexes = [LEDGER_KEY, CALLS_KEY, EVENT_INDEX, EDITION_INDEX, REPORT_INDEX, BARE_KEY]
        indexes += [
            key for c in settings.channels for key in (posts_key(c.name), queue_key(c.name))
        ]
        return [TrimMembers(key, self._run.now - settings.retention_seconds) for key in indexes]


def _record(run: Pass, readings: list[Reading]) -> None:
    if run.settings.timeline.record and not run.dry_run:
        lists = ((r.source.name, r.items) for r in readings if r.items is not None)
        try:
            record(run.settings.timeline, run.local_time, lists)
        except OSError as error:
            template = "the timeline was not recorded: {why}"
            run.log.problem(Reason("unwritable", template, why=str(error)))
