"""The grounding check on faithful and corrupted briefs: python -m benchmarks.grounding [SET ...]

A set is a file of benchmarks/grounding_cases, named without its ending.
See docs/contributing/measurements.md.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from prompts.brief import Brief
from service.grounding.check import Violation, check
from service.store.evidence import Snippet

CASES = Path(__file__).parent / "grounding_cases"
SETS = ("tuning", "held-out")
FAITHFUL = "faithful"
LEAST_CAUGHT = 0.95
MOST_ALTERED = 0.05


@dataclass(frozen=True)
class Outcome:
    kind: str
    """FAITHFUL, or the kind of corruption."""
    change: str
    violations: list[Violation]


def outcomes(name: str) -> Iterator[Outcome]:
    for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
        event = json.loads(line)
        faithful = [violations(event, brief) for brief in event["faithful"]]
        yield from (Outcome(FAITHFUL, "", found) for found in faithful)
        for case in event["corrupted"]:
            brief = corrupted(event["faithful"][case["brief"]], case["old"], case["new"])
            # A false alarm that the faithful brief raised too is no catch.
            before = {(v.kind, v.text) for v in faithful[case["brief"]]}
            new = [v for v in violations(event, brief) if (v.kind, v.text) not in before]
            yield Outcome(case["kind"], f"{case['old']} → {case['new']}", new)


def violations(event: dict[str, Any], brief: dict[str, Any]) -> list[Violation]:
    evidence = [Snippet(url="", **snippet) for snippet in event["evidence"]]
    return check(Brief(**brief), evidence, event["headlines"], date.fromisoformat(event["today"]))


def corrupted(brief: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    texts = [brief["summary"], brief.get("why", ""), *brief.get("points", ())]
    at = next(at for at, text in enumerate(texts) if old in text)
    texts[at] = texts[at].replace(old, new, 1)
    return brief | {"summary": texts[0], "why": texts[1], "points": texts[2:]}


def flagged(found: Sequence[Outcome]) -> float:
    return sum(bool(outcome.violations) for outcome in found) / len(found)


def row(label: str, found: Sequence[Outcome], target: str = "") -> str:
    count = sum(bool(outcome.violations) for outcome in found)
    return f"{label:20}{count:4} of {len(found):<4}{flagged(found):7.1%}  {target}".rstrip()


def report(found: Sequence[Outcome], show_errors: bool) -> Iterator[str]:
    good = [outcome for outcome in found if outcome.kind == FAITHFUL]
    bad = [outcome for outcome in found if outcome.kind != FAITHFUL]
    yield row("faithful, altered", good, f"target: at most {MOST_ALTERED:.0%}")
    yield row("corrupted, caught", bad, f"target: at least {LEAST_CAUGHT:.0%}")
    for kind in sorted({outcome.kind for outcome in bad}):
        yield row(f"  {kind}", [outcome for outcome in bad if outcome.kind == kind])
    if show_errors:
        yield from (f"missed {o.kind}: {o.change}" for o in bad if not o.violations)
        yield from (f"false alarm: {v}: {v.sentence}" for o in good for v in o.violations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET")
    parser.add_argument("--errors", action="store_true", help="list misses and false alarms")
    arguments = parser.parse_args()
    for name in arguments.sets:
        try:
            print(name, *report(list(outcomes(name)), arguments.errors), "", sep="\n")
        except OSError as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
