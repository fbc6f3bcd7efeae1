"""The check on overviews' sentences: python -m benchmarks.overviews [-v] [FILE ...]

It compares the check as overviews call it with one call on all the cited items together.
A language model wrote and labelled the cases of benchmarks/overview_cases.
The rules were tuned on them, so new cases will do worse.
"""

import argparse
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from prompts.brief import Brief
from service.grounding.check import check
from service.stages.digest.attribution import Material, judge
from service.store.evidence import Snippet

CASES = Path(__file__).with_name("overview_cases")
FAITHFUL = "faithful"
_TODAY = date(2030, 3, 5)


@dataclass(frozen=True)
class Outcome:
    kind: str
    """FAITHFUL, or the kind of error."""
    sentence: str
    faults: list[str]
    fails_pooled: bool


def outcomes(file: Path) -> Iterator[Outcome]:
    for section in tomllib.loads(file.read_text("utf-8"))["sections"]:
        items = [
            Material((title,), tuple(Snippet(title="", text=t, url="", site="") for t in texts))
            for title, *texts in section["items"]
        ]
        for kind, numbers, sentence in section["sentences"]:
            _, faults = judge(sentence, numbers, items, _TODAY)
            yield Outcome(kind, sentence, faults, _fails(sentence, [items[n - 1] for n in numbers]))


def _fails(sentence: str, cited: Sequence[Material]) -> bool:
    evidence = [s for one in cited for s in one.evidence] or [
        Snippet(title=cited[0].headlines[0], text="", url="", site="")
    ]
    brief = Brief(summary=sentence, sources=tuple(range(1, len(evidence) + 1)))
    found = check(brief, evidence, [one.headlines[0] for one in cited], _TODAY)
    return any(violation.kind != "restated" for violation in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CASES.iterdir()))
    parser.add_argument("-v", "--verbose", action="store_true", help="show each mistake")
    arguments = parser.parse_args()
    for file in arguments.files:
        found = list(outcomes(file))
        print(f"{file.name:<16}{'cases':>6}{'dropped':>9}{'if pooled':>11}")
        for kind, count in Counter(one.kind for one in found).items():
            own = [one for one in found if one.kind == kind]
            dropped, pooled = sum(bool(o.faults) for o in own), sum(o.fails_pooled for o in own)
            print(f"  {kind:<14}{count:>6}{dropped:>9}{pooled:>11}")
        for one in found if arguments.verbose else ():
            if bool(one.faults) == (one.kind == FAITHFUL):
                print(one.kind, one.sentence, one.faults)


if __name__ == "__main__":
    main()
