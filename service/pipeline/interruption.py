"""A pass that is killed can say nothing, so the next one speaks for it."""

from dataclasses import replace

from service.common.reasons import Reason
from service.context.run import Pass
from service.stages.alert.stage import alert_interruption
from service.store.protocol import Delete, Write
from service.store.reports import REPORTS, Report, Status
from service.store.table import Table
from service.store.totals import counting

_PASSES = Table("passes", str)
_RUNNING = "running"
END_MARK = Delete(_PASSES.key(_RUNNING))
_INTERRUPTED = Reason(
    "interrupted",
    "the pass was interrupted",
    fix="the next pass takes up its work; if this recurs, check the machine's memory",
)


def interrupted(report: Report) -> Report:
    return replace(
        report, status=Status.FAILED, error=_INTERRUPTED.template, causes=(_INTERRUPTED,)
    )


def is_interrupted(report: Report) -> bool:
    return report.error == _INTERRUPTED.template


def note_reading(run: Pass, report: Report) -> None:
    """So that what the pass has read is counted, even if it never ends."""
    report = replace(report, outputs={name: run.log.counts[name] for name in ("scraped", "new")})
    run.commit([REPORTS.put(report.id, report, run.settings.retention_seconds)])


def begin(run: Pass, opening: list[Write]) -> None:
    """Mark this pass as running, and close the report of a last one that never ended."""
    seconds = run.settings.retention_seconds
    writes = [*opening, _PASSES.put(_RUNNING, run.id, seconds)]
    last = None if run.dry_run else _PASSES.get(run.store, _RUNNING)
    if last and (report := REPORTS.get(run.store, last)):
        report = interrupted(report)
        writes += [REPORTS.put(last, report, seconds), counting(run.store, report)]
    run.commit(writes)
    if last:
        alert_interruption(run, last)
