"""The front page: health, today's figures and the last passes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from service.common.reasons import Reason, Text
from service.config.settings import DAY_SECONDS
from service.console.budgets import Budget, budget_of
from service.console.notices import Notice, notices
from service.context.view import View
from service.pipeline.interruption import interrupted, is_interrupted
from service.pipeline.runner import Runner
from service.stages.alert.subjects import is_configured
from service.store.ledger import read_ledger
from service.store.outbox import posts_key
from service.store.pause import pause_in
from service.store.reports import REPORT_INDEX, REPORTS, Report, Status
from service.store.usage import TOKENS

_PASSES_SHOWN = 10
_OVERDUE_SECONDS = 2 * 3600


def now_page(view: View, runner: Runner, ran: str) -> dict[str, Any]:
    """`ran` is the id of a pass that was just run from the page."""
    reports = _reports(view, runner)
    last = next((report for report in reports if report.status != Status.RUNNING), None)
    shown = list(notices(view, runner))
    if last and not any(notice.tone == "bad" for notice in shown):
        shown[:0] = (Notice(cause) for cause in causes_of(last) if _still_applies(view, cause))
    budgets = [budget_of(view, channel) for channel in view.settings.channels]
    return {
        "health": _health(view, reports, last, shown),
        "notices": shown,
        "ran": runner.report(ran) if ran else None,
        "passes": reports[:_PASSES_SHOWN],
        "status_of": _status_of,
        "causes_of": causes_of,
        "funnel": _funnel(view, [r for r in reports if r.started >= view.midnight], budgets),
        "budgets": budgets,
        "tokens": TOKENS.get(view.store, str(view.local_time.date())) or 0,
    }


def causes_of(report: Report) -> Sequence[Text]:
    """An earlier version stored only their English."""
    return report.causes or ([report.error] if report.error else [])


def _reports(view: View, runner: Runner) -> list[Report]:
    """Today's and the latest, newest first."""
    started = view.store.members(REPORT_INDEX, view.midnight - DAY_SECONDS)
    if len(started) < _PASSES_SHOWN:
        started = view.store.members(REPORT_INDEX)
    newest = enumerate(reversed(started))
    ids = [pass_id for n, (pass_id, at) in newest if n < _PASSES_SHOWN or at >= view.midnight]
    return [_present(view, runner, report) for report in REPORTS.load(view.store, ids).values()]


def _present(view: View, runner: Runner, report: Report) -> Report:
    """A killed pass could store neither its end nor its posts, but they bear its start."""
    if report.status == Status.RUNNING:
        report = runner.report(report.id) or report
    if not is_interrupted(report):
        return report
    keys = (posts_key(channel.name) for channel in view.settings.channels)
    posted = sum(len(view.store.members(key, report.started, report.started)) for key in keys)
    return replace(interrupted(report), outputs=report.outputs | {"posted": posted})


def _status_of(report: Report) -> str:
    return "interrupted" if is_interrupted(report) else report.status


def _still_applies(view: View, cause: Text) -> bool:
    subject = cause.values.get("subject", "") if isinstance(cause, Reason) else ""
    return is_configured(view.settings, str(subject))


def _health(view: View, reports: list[Report], last: Report | None, shown: list[Notice]) -> str:
    if pause_in(view.store).is_on:
        return "paused"
    if not last:
        return Status.RUNNING if reports else "unstarted"
    if view.now - reports[0].started > _OVERDUE_SECONDS:
        return "overdue"
    if last.status == Status.FAILED:
        return _status_of(last)
    return Status.PARTIAL if any(notice.tone == "bad" for notice in shown) else Status.SUCCEEDED


def _funnel(view: View, reports: list[Report], budgets: list[Budget]) -> dict[str, int]:
    of_older_events = ("expired", "climbed", "edited")
    decisions = [
        d for d in read_ledger(view.store, view.midnight) if d.outcome not in of_older_events
    ]
    return {
        **{name: sum(r.outputs.get(name, 0) for r in reports) for name in ("scraped", "new")},
        "events": len({d.event for d in decisions}),
        "wanted": len({d.event for d in decisions if d.outcome in ("held", "posted", "follow_up")}),
        "posted": sum(budget.spent for budget in budgets),
    }
