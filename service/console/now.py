"""The front page: health, today's figures and the last passes."""

from collections import Counter
from typing import Any

from service.console.notices import notices
from service.context.view import View
from service.editorial.budget import allowance
from service.pipeline.runner import Runner
from service.store.ledger import read_ledger
from service.store.outbox import State, unfinished_work
from service.store.reports import REPORT_INDEX, REPORTS, Report, Status
from service.store.usage import TOKENS

_PASSES_SHOWN = 10
_OVERDUE_SECONDS = 2 * 3600


def now_page(view: View, runner: Runner) -> dict[str, Any]:
    started = view.store.members(REPORT_INDEX)
    today = [pass_id for pass_id, at in started if at >= view.midnight]
    latest = [pass_id for pass_id, _ in started[::-1][:_PASSES_SHOWN]]
    reports = REPORTS.load(view.store, [*latest, *today])
    passes = [reports[pass_id] for pass_id in latest if pass_id in reports]
    shown = list(notices(view, runner))
    return {
        "health": _health(view, passes, any(notice.tone == "bad" for notice in shown)),
        "notices": shown,
        "passes": passes,
        "funnel": _funnel(view, [reports[pass_id] for pass_id in today if pass_id in reports]),
        "budgets": _budgets(view),
        "tokens": TOKENS.get(view.store, str(view.local_time.date())) or 0,
    }


def _health(view: View, passes: list[Report], has_troubles: bool) -> str:
    if not (last := next((report for report in passes if report.status != Status.RUNNING), None)):
        return "unstarted"
    if view.now - passes[0].started > _OVERDUE_SECONDS:
        return "overdue"
    return Status.PARTIAL if has_troubles and last.status == Status.SUCCEEDED else last.status


def _funnel(view: View, reports: list[Report]) -> dict[str, int]:
    counts = Counter[str]()
    for report in reports:
        counts.update({name: report.outputs.get(name, 0) for name in ("scraped", "new", "posted")})
    of_older_events = ("expired", "climbed", "edited")
    decisions = [
        d for d in read_ledger(view.store, view.midnight) if d.outcome not in of_older_events
    ]
    return {
        "scraped": counts["scraped"],
        "new": counts["new"],
        "events": len({d.event for d in decisions}),
        "wanted": len({d.event for d in decisions if d.outcome in ("held", "posted", "follow_up")}),
        "posted": counts["posted"],
    }


def _budgets(view: View) -> list[dict[str, Any]]:
    return [
        {
            "channel": channel,
            "spent": view.posted_today(channel.name),
            "allowed": allowance(
                channel.max_per_day, channel.quiet.share_of_day(view.local_time), False
            ),
            "waiting": sum(
                w.state != State.STALE for w in unfinished_work(view.store, channel.name)
            ),
        }
        for channel in view.settings.channels
    ]
