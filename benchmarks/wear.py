"""What a quiet pass writes, and how long a large first pass holds Redis: python -m benchmarks.wear

Needs Linux and redis-server. The method is in docs/contributing/measurements.md.
"""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from email.utils import formatdate
from pathlib import Path
from typing import Any

from benchmarks.speed import STORES
from benchmarks.world import a_world
from tests.world.programs import RedisServer
from tests.world.world import World

MOST_MEGABYTES, MOST_COMMANDS = 1, 1000
# Redis answers BUSY once a script has run this long.
BUSY_SECONDS = 5
# Within a week: after that, SQLite also deletes what the first pass wrote.
QUIET_HOURS = (0.2, 1, 24, 5 * 24)


@contextmanager
def feeds(store: str, count: int, entries: int) -> Iterator[tuple[World, Any]]:
    """A world, and a client of its Redis if it has one."""
    with ExitStack() as stack:
        world, client = stack.enter_context(a_world()), None
        world.settings |= {"search": [], "models": [], "alerts": {}}
        if store == "redis":
            stack.callback((redis := RedisServer(world.folder)).stop)
            world.settings["store"]["url"], client = redis.url, redis.client
        for feed in range(count):
            world.feed(*(_entry(feed, n, world.now) for n in range(entries)), name=f"feed{feed}")
        yield world, client


def _entry(feed: int, number: int, now: float) -> dict[str, str]:
    return {
        "title": f"Entry {number} of feed {feed}",
        "link": f"https://feed{feed}.example/{number}",
        "guid": f"{feed}-{number}",
        "pubDate": formatdate(now - 60 * number),
        "description": f"<p>Sentence {number} is of <b>ordinary</b> length.</p>",
    }


def _bytes_written() -> int:
    """By this process, through write calls. Sockets use other calls."""
    return int(re.findall(r"wchar: (\d+)", Path("/proc/self/io").read_text())[0])


def quiet_pass(store: str) -> bool:
    """Whether the dearest of some quiet passes meets the targets."""
    with feeds(store, 100, 40) as (world, redis):
        world.run()

        def counters() -> tuple[int, int]:
            if not redis:
                return _bytes_written(), 0
            stats = redis.info("stats")
            return stats["total_net_input_bytes"], stats["total_commands_processed"]

        costs = []
        for hours in QUIET_HOURS:
            before, report, after = counters(), world.run(hours), counters()
            assert (report.outputs["sources"], report.outputs["new"]) == (100, 0), report
            costs.append([late - early for early, late in zip(before, after, strict=True)])
    written, commands = map(max, zip(*costs, strict=True))
    print(f"{store:7}quiet pass: {written / 1e6:.2f} MB" + f", {commands} commands" * bool(redis))
    return bool(written < MOST_MEGABYTES * 1e6 and commands < MOST_COMMANDS)


def first_pass(store: str) -> bool:
    with feeds(store, 50, 1000) as (world, redis):
        started, report = time.perf_counter(), world.run()
        line = f"{store:7}first pass: {report.status} in {time.perf_counter() - started:.0f} s"
        longest = max((e["duration"] for e in redis.slowlog_get(128)), default=0) if redis else 0
        print(line + f", longest command {longest / 1e6:.2f} s" * bool(redis))
        is_whole = report.outputs["new"] == 50_000 and world.run().outputs["posted"] == 0
    return bool(report.status == "succeeded" and is_whole and longest < BUSY_SECONDS * 1e6)


def main() -> int:
    met = [trial(store) for trial in (quiet_pass, first_pass) for store in STORES]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
