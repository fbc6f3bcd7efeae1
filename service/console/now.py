"""The front page: health, today's figures and the last passes."""

from collections import Counter
from typing import Any

from service.context.run import Pass
from service.editorial.budget import allowance
from service.stages.alert.storage import stored_state
from service.store.ledger import read_ledger
from service.store.outbox import State, unfinished_work
from service.store.reports import REPORT_INDEX, REPORTS, Report, Status
from service.store.usage import TOKENS

_PASSES_SHOWN = 10
_OVERDUE_SECONDS = 2 * 3600


def now_page(run: Pass) -> dict[str, Any]:
    started = run.store.members(REPORT_INDEX)
    today = [pass_id for pass_id, at in started if at >= run.midnight]
    latest = [pass_id for pass_id, _ in started[::-1][:_PASSES_SHOWN]]
    reports = REPORTS.load(run.store, [*latest, *today])
    passes = [reports[pass_id] for pass_id in latest if pass_id in reports]
    troubles = stored_state(run.store).troubles
    return {
        "health": _health(run, passes, bool(troubles)),
        "troubles": troubles,
        "passes": passes,
        "funnel": _funnel(run, [reports[pass_id] for pass_id in today if pass_id in reports]),
        "budgets": _budgets(run),
        "tokens": TOKENS.get(run.store, str(run.local_time.date())) or 0,
    }


def _health(run: Pass, passes: list[Report], has_troubles: bool) -> str:
    if not (last := next((report for report in passes if report.status != Status.RUNNING), None)):
        return "unstarted"
    if run.now - passes[0].started > _OVERDUE_SECONDS:
        return "overdue"
    return Status.PARTIAL if has_troubles and last.status == Status.SUCCEEDED else last.status


def _funnel(run: Pass, reports: list[Report]) -> dict[str, int]:
    counts = Counter[str]()
    for report in reports:
        counts.update({name: report.outputs.get(name, 0) for name in ("scraped", "new", "posted")})
    decisions = [
        d for d in read_ledger(run.store, run.midnight) if d.outcome not in ("expired", "climbed")
    ]
    return {
        "scraped": counts["scraped"],
        "new": counts["new"],
        "events": len({d.event for d in decisions}),
        "wanted": len({d.event for d in decisions if d.outcome in ("held", "posted", "follow_up")}),
        "posted": counts["posted"],
    }


def _budgets(run: Pass) -> list[dict[str, Any]]:
    return [
        {
            "channel": channel,
            "spent": run.posted_today(channel.name),
            "allowed": allowance(
                channel.max_per_day, channel.quiet.share_of_day(run.local_time), False
            ),
            "waiting": sum(
                w.state != State.STALE for w in unfinished_work(run.store, channel.name)
            ),
        }
        for channel in run.settings.channels
    ]
