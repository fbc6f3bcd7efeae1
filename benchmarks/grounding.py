"""The check on faithful and wrong briefs: python -m benchmarks.grounding [FILE ...]

Without files, it scores those of benchmarks/grounding_cases.
See docs/contributing/measurements.md.
"""

import argparse
import json
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from prompts.brief import Brief
from service.grounding.check import Violation, check, pruned, support_of
from service.grounding.clauses import clauses_of
from service.grounding.text import plain
from service.store.evidence import Snippet

CASES = Path(__file__).with_name("grounding_cases")
FAITHFUL = "faithful"
MOST_ALTERED, LEAST_STOPPED = 0.05, 0.7
MODEL_SECONDS, MOST_OF_ANSWER = 2, 0.05


@dataclass(frozen=True)
class Outcome:
    kind: str
    """FAITHFUL, or the kind of error."""
    is_flagged: bool
    """A faithful brief was altered, or an error was stopped."""
    change: str
    violations: list[Violation]
    seconds: float


def read_cases(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def evidence_of(case: dict[str, Any]) -> list[Snippet]:
    fields = ("site", "title", "text", "published")
    rows = ({name: row[name] for name in fields if name in row} for row in case["evidence"])
    return [Snippet(url="", **row) for row in rows]


def outcomes(file: Path) -> Iterator[Outcome]:
    for case in read_cases(file):
        yield _outcome(case, {"kind": FAITHFUL})
        yield from (_outcome(case, error) for error in case.get("errors", [case.get("error")]))


def _outcome(case: dict[str, Any], error: dict[str, str]) -> Outcome:
    brief = Brief(**case["faithful"])
    if "old" in error:
        brief = corrupted(brief, error["old"], error["new"])
    against = (evidence_of(case), case["headlines"], date.fromisoformat(case["today"]))
    _forget_texts()
    started = time.process_time()
    violations, left = check(brief, *against), pruned(brief, *against)
    seconds = time.process_time() - started
    if "old" not in error:
        return Outcome(FAITHFUL, left != brief, "", violations, seconds)
    is_stopped = not left or not any(error["new"] in text for text in _texts(left))
    change = f"{error['old']} → {error['new']}"
    return Outcome(error["kind"], is_stopped, change, violations, seconds)


def _forget_texts() -> None:
    """Each brief is timed as a new one, though its evidence has been read for another."""
    for cache in (plain, clauses_of, support_of):
        cache.cache_clear()


def _texts(brief: Brief) -> list[str]:
    return [brief.summary, brief.why, *brief.points, brief.headline]


def corrupted(brief: Brief, old: str, new: str) -> Brief:
    texts = _texts(brief)
    at = next(at for at, text in enumerate(texts) if old in text)
    texts[at] = texts[at].replace(old, new, 1)
    summary, why, *points, headline = texts
    return Brief(summary=summary, why=why, points=points, headline=headline, sources=brief.sources)


def altered(found: Sequence[Outcome]) -> float:
    return statistics.mean(o.is_flagged for o in found if o.kind == FAITHFUL)


def stopped(found: Sequence[Outcome]) -> float:
    return statistics.mean(o.is_flagged for o in found if o.kind != FAITHFUL)


def _row(label: str, found: Sequence[Outcome], target: str = "") -> str:
    count = sum(outcome.is_flagged for outcome in found)
    return f"{label:20}{count:4} of {len(found):<5}{count / len(found):7.1%}  {target}".rstrip()


def _report(found: Sequence[Outcome], show_errors: bool) -> Iterator[str]:
    good = [outcome for outcome in found if outcome.kind == FAITHFUL]
    bad = [outcome for outcome in found if outcome.kind != FAITHFUL]
    yield _row("faithful, altered", good, f"target: at most {MOST_ALTERED:.0%}")
    alarms = Counter(kind for o in good for kind in {violation.kind for violation in o.violations})
    yield from (f"  as {kind:15}{count:4}" for kind, count in sorted(alarms.items()))
    yield _row("wrong, stopped", bad, f"target: at least {LEAST_STOPPED:.0%}")
    for kind in sorted({outcome.kind for outcome in bad}):
        yield _row(f"  {kind}", [outcome for outcome in bad if outcome.kind == kind])
    if show_errors:
        yield from (f"missed {o.kind}: {o.change}" for o in bad if not o.is_flagged)
        yield from (f"false alarm: {v}: {v.sentence}" for o in good for v in o.violations)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CASES.glob("*.jsonl")))
    parser.add_argument("--errors", action="store_true", help="list misses and false alarms")
    arguments = parser.parse_args()
    try:
        found = [outcome for file in arguments.files for outcome in outcomes(file)]
    except OSError as error:
        parser.error(str(error))
    print(*_report(found, arguments.errors), sep="\n")
    shares = [outcome.seconds / MODEL_SECONDS for outcome in found]
    median, slow = statistics.median(shares), statistics.quantiles(shares, n=20)[-1]
    print(f"of a {MODEL_SECONDS} s answer: median {median:.1%}, 95th percentile {slow:.1%}")
    return altered(found) > MOST_ALTERED or stopped(found) < LEAST_STOPPED or slow > MOST_OF_ANSWER


if __name__ == "__main__":
    sys.exit(main())
