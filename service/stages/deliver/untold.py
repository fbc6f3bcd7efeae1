"""What the operator must hear about a post, kept until a pass has lived to tell it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from service.common.reasons import Text
from service.context.run import Pass
from service.store.protocol import Delete, Write
from service.store.reports import REPORTS, Status
from service.store.table import Table


@dataclass(frozen=True)
class _Untold:
    pass_id: str
    kind: str
    line: Text
    problem: Text


_UNTOLD = Table("untold", tuple[_Untold, ...])
"""By address."""


def telling(run: Pass, address: str, kind: str, posts: Iterable[tuple[Text, Text]]) -> Write:
    """Each post's line in the alert, and its problem. To be committed with their step."""
    news = [_Untold(run.id, kind, line, problem) for line, problem in posts]
    for untold in news:
        _tell(run, untold)
    return _saving(run, address, (*(_UNTOLD.get(run.store, address) or ()), *news))


def tell_again(run: Pass, address: str) -> None:
    """What a pass had to tell when it was killed."""
    stored = _UNTOLD.get(run.store, address) or ()
    if not (earlier := [untold for untold in stored if untold.pass_id != run.id]):
        return
    reports = REPORTS.load(run.store, (untold.pass_id for untold in earlier))
    alerted = {
        pass_id
        for pass_id, report in reports.items()
        if any(stage.name == "alert" and stage.status != Status.FAILED for stage in report.stages)
    }
    for untold in earlier:
        if untold.pass_id not in alerted:
            _tell(run, untold)
    kept = (replace(untold, pass_id=run.id) for untold in stored if untold.pass_id not in alerted)
    run.commit([_saving(run, address, tuple(kept))])


def _tell(run: Pass, untold: _Untold) -> None:
    run.log.news.append((untold.kind, untold.line))
    run.log.problem(untold.problem)


def _saving(run: Pass, address: str, untold: tuple[_Untold, ...]) -> Write:
    if not untold:
        return Delete(_UNTOLD.key(address))
    return _UNTOLD.put(address, untold, run.settings.retention_seconds)
