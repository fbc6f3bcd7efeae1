"""What 5,000 watched terms add to a pass over 11 whole lists: python -m benchmarks.watches

Two services, with and without them, take turns on the same lists. Compares their processor time,
with their parsers'. Needs Linux and redis-server.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from benchmarks.keywords import STORES, WORDS, children_seconds, invented, keyword_lines
from benchmarks.speed import LISTS, PAUSE_SECONDS, ROWS, serving
from tests.world.programs import HOTBRIEF, Service
from tests.world.sites import Sites, hot_list

ROUNDS = 6
NEW_ROWS = 5
"""On each list, in a pass that has any."""
MATCHING_SHARE, WORDS_FOR_A_PATTERN = 0.05, 100
MOST_TIMES = 1.2
# As many as real titles use. With few, titles would look alike, and merging would hide the cost.
CHARACTERS = "".join(map(chr, range(0x4E00, 0x4E00 + 2500)))

_random = random.Random(1)


def title_among(words: list[str]) -> str:
    word = _random.choice(words) if _random.random() < MATCHING_SHARE else ""
    return invented(8, CHARACTERS) + word + invented(12 - len(word), CHARACTERS)


def cpu_seconds(service: Service) -> float:
    """With the children that have ended."""
    fields = Path(f"/proc/{service.process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def measure(store: str, words: list[str], file: Path) -> dict[str, list[float]]:
    """For each kind of pass, its mean seconds without the watch and with it."""
    lists = [[title_among(words) for _ in range(ROWS)] for _ in range(LISTS)]
    totals: defaultdict[tuple[str, int], float] = defaultdict(float)
    with ExitStack() as stack:
        sites = stack.enter_context(Sites())

        def publish(new_rows: int) -> list[str]:
            for titles in lists:
                titles[:] = [*(title_among(words) for _ in range(new_rows)), *titles][:ROWS]
            return [sites.serve(f"/{n}", hot_list(*titles)) for n, titles in enumerate(lists)]

        sources = [{"name": f"l{n}", "kind": "weibo", "url": u} for n, u in enumerate(publish(0))]
        channels = ({"name": "main"}, {"name": "main", "watch_file": str(file)})
        services = [stack.enter_context(serving(sources, store, channels=[c])) for c in channels]
        for kind in ("first", *["new rows", "quiet"] * ROUNDS):
            publish(NEW_ROWS * (kind == "new rows"))
            before = list(map(cpu_seconds, services))
            passes = [service.trigger() for service in services]
            time.sleep(PAUSE_SECONDS)
            for n, (service, data) in enumerate(zip(services, passes, strict=True)):
                assert data["outputs"]["scraped"] == LISTS * ROWS, data
                totals[kind, n] += cpu_seconds(service) - before[n]
        assert ["👀" in service.log for service in services] == [False, True]
        for _ in range(ROUNDS):
            publish(NEW_ROWS)
            for n, service in enumerate(services):
                started = children_seconds()
                command = [HOTBRIEF, "--config", service.config_file, "run"]
                subprocess.run(command, capture_output=True, check=True)
                totals["`hotbrief run`", n] += children_seconds() - started
    kinds = ("new rows", "quiet", "`hotbrief run`")
    return {kind: [totals[kind, n] / ROUNDS for n in (0, 1)] for kind in kinds}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=STORES, help="only this store")
    only = parser.parse_args().store
    words = keyword_lines(CHARACTERS)
    terms = (w if n % WORDS_FOR_A_PATTERN else f"/{w[:2]}.?{w[2:]}/" for n, w in enumerate(words))
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "words.txt")).write_text("\n\n".join(terms), encoding="utf-8")
        for store in [only] if only else STORES:
            for kind, (bare, watching) in measure(store, words, file).items():
                figures = f"{bare:.3f} s, with {WORDS} terms {watching:.3f} s"
                print(f"{store:7}{kind:15}{figures}: {watching / bare:.2f} times", flush=True)
                # A single run also loads the terms, which a service does once.
                missed |= watching > MOST_TIMES * bare and kind != "`hotbrief run`"
    return missed


if __name__ == "__main__":
    sys.exit(main())
