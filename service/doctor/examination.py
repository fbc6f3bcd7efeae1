"""Runs every check side by side, within a time limit."""

import threading
import time
from dataclasses import dataclass, replace
from functools import partial

from scrapers.text import one_line
from service.common.parallel import in_parallel
from service.common.reasons import named, phrase, worded
from service.common.timing import Deadline, OutOfTime
from service.context.wiring import Services
from service.doctor.destinations import destination_checks
from service.doctor.finding import Check, Finding, Status
from service.doctor.folders import folder_checks
from service.doctor.models import model_checks
from service.doctor.search import search_checks, with_suggestion
from service.doctor.settings import settings_findings
from service.doctor.sources import source_checks
from service.doctor.store import check_store
from service.doctor.watches import watch_findings

_WORKERS = 128
_LINE_LENGTH = 400
_LATE = Finding(
    "failure",
    phrase("no answer within `pass_seconds`"),
    phrase("check its address and `proxy`, and the network"),
)


@dataclass(frozen=True)
class Result:
    subject: str
    route: str | None
    status: Status
    detail: str
    fix: str | None
    seconds: float | None


def examine(services: Services, send: bool, language: str = "en") -> list[Result]:
    """Changes no state, and posts only with `send`."""
    settings = services.settings
    searches = list(search_checks(services))
    titles: dict[str, list[str]] = {}
    checks = [
        Check("store", partial(check_store, services)),
        *folder_checks(settings),
        *destination_checks(services, send),
        *searches,
        *model_checks(services),
        # Last, so that hundreds of feeds keep no other check waiting.
        *source_checks(services, titles),
    ]
    turns = max(1, sum(model.kind == "ollama" for model in settings.models))
    deadline = Deadline(time.monotonic() + turns * settings.pass_seconds, threading.Event())
    done: dict[Check, tuple[Finding, float | None]] = dict.fromkeys(checks, (_LATE, None))
    done.update(in_parallel(partial(_run, deadline), checks, _WORKERS, deadline))
    if searches and all(done[check][0].status == "failure" for check in searches):
        last, seconds = done[searches[-1]]
        done[searches[-1]] = with_suggestion(last, settings.search), seconds
    working = {check.subject for check, (finding, _) in done.items() if finding.status == "ok"}

    def result(subject: str, route: str, found: Finding, seconds: float | None) -> Result:
        if route and subject in working and found.status == "failure":
            but = phrase("{cause}; another route works", cause=found.detail)
            found = replace(found, status="warning", detail=but)
        detail, fix = (
            one_line(services.redact(worded(t, language)), _LINE_LENGTH)
            for t in (found.detail, found.fix)
        )
        subject = worded(named(subject), language)
        return Result(subject, route or None, found.status, detail, fix or None, seconds)

    evident = settings_findings(settings, services.clock(), language)
    return [
        *(result(s, "", found, None) for s, found in evident),
        *(result(c.subject, c.route, *done[c]) for c in checks),
        *(result("watches", "", found, None) for found in watch_findings(settings, dict(titles))),
    ]


def _run(deadline: Deadline, check: Check) -> tuple[Finding, float]:
    started = time.monotonic()
    try:
        finding = check.run(deadline)
    except OutOfTime:
        finding = _LATE
    except Exception as error:  # one broken check must not hide the others
        fix = phrase("report this as a bug, or mend the private scraper if it is one")
        finding = Finding("failure", phrase("internal error: {error}", error=repr(error)), fix)
    return finding, round(time.monotonic() - started, 2)
