"""Running totals over the passes of every replica, for metrics."""

from collections import Counter
from dataclasses import dataclass, field

from service.store.protocol import Put, Store
from service.store.reports import Report, Status
from service.store.table import Table

_KEPT_SECONDS = 365 * 86_400


@dataclass(frozen=True, kw_only=True)
class Totals:
    passes: dict[str, int] = field(default_factory=dict)
    """By status."""
    posts: dict[str, int] = field(default_factory=dict)
    """By channel."""
    tokens: int = 0
    last_pass: float = 0
    last_success: float = 0
    stage_seconds: dict[str, float] = field(default_factory=dict)
    """Of the last pass."""


_TOTALS = Table("totals", Totals)
TOTALS_KEY = _TOTALS.key("passes")


def read_totals(store: Store) -> Totals:
    return _TOTALS.get(store, "passes") or Totals()


def counting(store: Store, report: Report) -> Put:
    before, ended = read_totals(store), report.started + report.seconds
    posts = report.outputs.get("posts", ())
    totals = Totals(
        passes=Counter(before.passes) + Counter([report.status.value]),
        posts=Counter(before.posts) + Counter(post["channel"] for post in posts),
        tokens=before.tokens + report.tokens,
        last_pass=ended,
        last_success=before.last_success if report.status == Status.FAILED else ended,
        stage_seconds={stage.name: stage.seconds for stage in report.stages},
    )
    return _TOTALS.put("passes", totals, _KEPT_SECONDS)
