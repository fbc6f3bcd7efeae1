"""The memory that large feeds take: python -m benchmarks.memory

Needs Linux and redis-server. The method is in docs/contributing/measurements.md.
"""

import argparse
import json
import random
import sys
import time
from collections.abc import Iterator, Mapping

from benchmarks.resident import Peak
from benchmarks.speed import FIRST_HOST, STORES, serving, start_sites
from tests.world.sites import rss

FEW, MANY = 60, 600
ENTRIES, ENTRY_BYTES = 50, 40_000
MOST_MEGABYTES = 300
MOST_PASSES = 20
PASS_SECONDS = 400
WORDS = "harbour ferry tide pier cargo anchor pilot crane channel beacon quay storm berth".split()


class Feeds(Mapping[str, bytes]):
    """Each made when it is asked for, as all of them would take over a gigabyte."""

    def __init__(self) -> None:
        draw = random.Random(0)

        def text() -> str:
            paragraphs = (" ".join(draw.choices(WORDS, k=60)) for _ in range(ENTRY_BYTES // 370))
            return "".join(f"<p>{paragraph} at @.</p>" for paragraph in paragraphs)

        entries = (
            {
                "title": f"Entry {n} of feed @",
                "link": f"https://feed@.example/{n}",
                "description": text(),
            }
            for n in range(ENTRIES)
        )
        self._pattern = rss(*entries)

    def __getitem__(self, path: str) -> bytes:
        return self._pattern.replace(b"@", path.strip("/").encode())

    def __iter__(self) -> Iterator[str]:
        return (f"/{number}" for number in range(MANY))

    def __len__(self) -> int:
        return MANY


def measure(port: int, store: str, feeds: int, hosts: int) -> float:
    """The peak in MB, over as many passes as it takes to read every entry, and one more."""
    sources = [
        {"name": f"{n}", "kind": "feed", "url": f"http://{FIRST_HOST + n % hosts}:{port}/{n}"}
        for n in range(feeds)
    ]
    started, news = time.perf_counter(), []
    # With ample time, so that no slow machine passes by reading less at once.
    with (
        serving(sources, store, pass_seconds=PASS_SECONDS) as service,
        Peak(service.process.pid) as peak,
    ):
        while sum(news[:-1]) < feeds * ENTRIES:
            outputs = service.trigger()["outputs"]
            news.append(outputs["new"])
            blamed = [line for line in outputs["problems"] if line.startswith("source ")]
            assert not blamed, blamed
            assert len(news) <= MOST_PASSES, news
    print(
        f"{store:7}{feeds:4} feeds on {hosts:3} hosts: {peak.megabytes:.0f} MB, "
        f"{time.perf_counter() - started:.0f} s, new entries by pass {json.dumps(news)}"
    )
    return peak.megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, choices=(FEW, MANY), help="only this size")
    parser.add_argument("--store", choices=STORES, help="only this store")
    only = parser.parse_args()
    port = start_sites(Feeds())
    peaks = [
        measure(port, store, feeds, hosts)
        for store in ([only.store] if only.store else STORES)
        for feeds, hosts in ((FEW, FEW), (FEW, 1), (MANY, MANY))
        if only.feeds in (None, feeds)
    ]
    return max(peaks) >= MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(main())
