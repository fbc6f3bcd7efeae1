"""Runs a channel's or a digest's keywords within a limit, and tells of what was given up on."""

from collections.abc import Iterable, Sequence

from service.common.reasons import Reason, about
from service.context.jobs import Job
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.editorial.patterns import Allowance
from service.editorial.terms import quoted
from service.stages.select.scorer import Scorer
from service.store.outbox import State

_SHARE_OF_PASS = 0.05
_LEAST_SECONDS = 1
_NAMED_PATTERNS = 3


def allowance_in(run: Pass, until_stopped: bool = False) -> Allowance:
    """A digest does not stop early, as it would be stored without its events."""
    seconds = max(_SHARE_OF_PASS * run.settings.pass_seconds, _LEAST_SECONDS)
    return Allowance(seconds, run.stop if until_stopped else None)


def screened(run: Pass, scorer: Scorer, jobs: Sequence[Job]) -> tuple[list[Job], list[Job]]:
    """The jobs to select from, and those that wait because a pattern gave no answer."""
    judged, held = [], []
    for job in jobs:
        pattern, work = scorer.screen.judge(job.event.titles).undecided, job.work
        if not pattern or work.state != State.PENDING or work.forced or job.is_too_old(scorer.now):
            judged.append(job)
        elif not run.stop.is_set():
            held.append(job.changed(hold="slow_pattern", reason=too_slow([pattern])))
    if not run.stop.is_set():
        tell_of_patterns(run, f"keywords of channel {scorer.channel.name}", [scorer.screen])
    return judged, held


def tell_of_patterns(run: Pass, subject: str, screens: Iterable[Screen]) -> None:
    patterns = sorted({pattern for screen in screens for pattern in screen.given_up})
    run.log.checks[subject] = run.log.safe(too_slow(patterns)) if patterns else ""
    if patterns:
        run.log.problem(about(subject, too_slow(patterns)))
        run.log.urgent.add(subject)


def too_slow(patterns: Sequence[str]) -> Reason:
    return Reason(
        "slow_pattern",
        "the pattern {patterns:, } took too long, and was given up on",
        fix="simplify it; a repeat within a repeat is the usual cause",
        patterns=tuple(map(quoted, patterns[:_NAMED_PATTERNS])),
    )
