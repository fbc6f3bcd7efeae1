"""Has a real Ollama model write up the grounding cases: python -m benchmarks.real_model URL NAME

Prints a JSON line for each event, with every answer, its faults and what would be posted.
Whether anything unsupported got through is for a reader to judge.
"""

import argparse
import json
import sys
from datetime import datetime
from pathlib import Path

from pydantic_core import to_json

from service.config.settings import Settings
from service.context.wiring import wire
from service.pipeline.trial import invented_event, scratch_pass
from service.stages.write.briefing import write_up
from service.store.evidence import Snippet

CASES = Path(__file__).with_name("grounding_cases")


def written(settings: Settings, case: dict) -> dict:
    now = datetime.fromisoformat(f"{case['today']}T12:00+08:00").timestamp()
    evidence = [Snippet(url="", **snippet) for snippet in case["evidence"]]
    event = invented_event(case["headlines"], now)
    with scratch_pass(wire(settings, sys.stderr, lambda: now)) as run:
        writing = write_up(run, event, evidence, case["language"], run.deadline(1))
    calls = [call for call, _ in run.models.calls]
    return {
        "headlines": event.titles,
        "language": case["language"],
        **vars(writing),
        "calls": calls,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("name")
    arguments = parser.parse_args()
    model = {**vars(arguments), "timeout_seconds": 400}
    settings = Settings.model_validate({"models": [model], "pass_seconds": 900})
    for file in sorted(CASES.glob("*.jsonl")):
        for line in file.read_text(encoding="utf-8").splitlines():
            print(to_json(written(settings, json.loads(line))).decode(), flush=True)


if __name__ == "__main__":
    main()
