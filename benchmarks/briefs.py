"""Ten briefs against one, with slow stand-ins: python -m benchmarks.briefs

The method is in docs/contributing/measurements.md.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from benchmarks.world import a_world
from tests.world.models import API_KEY, MODEL, faithful
from tests.world.search import about

SEARCH_SECONDS, MODEL_SECONDS = 0.5, 2
RUNS = 3


def slowly(function: Callable[[Any], Any], seconds: float) -> Callable[[Any], Any]:
    return lambda argument: time.sleep(seconds) or function(argument)


def seconds_for(count: int) -> float:
    """The enrich and write stages of one pass, with the default pacing and concurrency."""
    with a_world() as world:
        search, models = world.search, world.models
        search.articles, models.write = (
            slowly(about, SEARCH_SECONDS),
            slowly(faithful, MODEL_SECONDS),
        )
        hosted = {"kind": "openai", "url": f"{models.url}/v1", "name": MODEL, "api_key": API_KEY}
        world.settings["models"] = [hosted | {"tier": "heavy"}]
        world.settings["search"] = [{"kind": "searxng", "url": search.url}]
        world.channel |= {"max_per_pass": count, "max_first_pass": count}
        world.hot_list(*(f"青岚市地铁{line}号线开通" for line in range(1, count + 1)))
        report = world.run()
    assert (report.status, report.outputs["posted"], len(models.calls)) == (
        "succeeded",
        count,
        count,
    )
    return sum(stage.seconds for stage in report.stages if stage.name in ("enrich", "write"))


def main() -> int:
    seconds_for(1)  # loads the libraries
    one, ten = (statistics.median(seconds_for(count) for _ in range(RUNS)) for count in (1, 10))
    print(f"one brief {one:.2f} s, ten {ten:.2f} s: {ten / one:.2f} times as long")
    return ten / one > 1.5


if __name__ == "__main__":
    sys.exit(main())
