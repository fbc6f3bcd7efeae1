"""Has a real Ollama model write up some cases: python -m benchmarks.real_model URL NAME FILE

Prints a JSON line for each event, with every answer, its faults and what would be posted.
Whether anything unsupported got through is for a reader to judge.
"""

import argparse
import sys
from datetime import datetime
from pathlib import Path

from pydantic_core import to_json

from benchmarks.grounding import evidence_of, read_cases
from service.config.settings import Settings
from service.context.wiring import wire
from service.grounding.text import is_chinese
from service.pipeline.trial import invented_event, scratch_pass
from service.stages.write.briefing import write_up


def written(settings: Settings, case: dict) -> dict:
    now = datetime.fromisoformat(f"{case['today']}T12:00+08:00").timestamp()
    language = "zh" if is_chinese(case["faithful"]["summary"]) else "en"
    event = invented_event(case["headlines"], now)
    with scratch_pass(wire(settings, sys.stderr, lambda: now)) as run:
        writing = write_up(run, event, evidence_of(case), language, run.deadline(1))
    calls = [call for call, _ in run.models.calls]
    return {
        "headlines": event.titles,
        "language": language,
        **vars(writing),
        "calls": calls,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("name")
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    model = {"url": arguments.url, "name": arguments.name, "timeout_seconds": 400}
    settings = Settings.model_validate({"models": [model], "pass_seconds": 900})
    for case in read_cases(arguments.file):
        print(to_json(written(settings, case)).decode(), flush=True)


if __name__ == "__main__":
    main()
