"""Times a replay, and one with ten times the items: python -m benchmarks.replay FOLDER

FOLDER holds a timeline (*.jsonl.gz). The method is in docs/contributing/measurements.md.
"""

import argparse
import gc
import random
import time
from pathlib import Path

from service.config.settings import Settings
from service.replay.replay import replay_passes
from service.sources.timeline import Row, Snapshot, read_timeline

TIMES = 10
HAN = range(0x4E00, 0xA000)


def multiplied(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Each copy has sources of its own, and shuffles the characters, so it has news of its own."""
    used = sorted(
        {ord(c) for s in snapshots for row in s.items for c in row.title if ord(c) in HAN}
    )
    ciphers = [
        dict(zip(used, random.Random(n).sample(used, len(used)), strict=True)) for n in range(TIMES)
    ]
    return [
        Snapshot(
            at=snapshot.at,
            source=f"{snapshot.source}-{number}",
            items=[
                Row(
                    rank=row.rank,
                    title=row.title.translate(cipher),
                    url=str(row.url).replace("://", f"://c{number}."),
                )
                for row in snapshot.items
            ],
        )
        for snapshot in snapshots
        for number, cipher in enumerate(ciphers)
    ]


def seconds_for(snapshots: list[Snapshot]) -> float:
    gc.freeze()  # the command streams its input, so collecting over it is no cost of a replay
    started = time.process_time()
    new = sum(run.log.counts["new"] for run in replay_passes(Settings(), lambda: snapshots))
    seconds = time.process_time() - started
    print(f"{sum(len(s.items) for s in snapshots)} rows, {new} new items: {seconds:.1f} s")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    [file] = parser.parse_args().folder.glob("*.jsonl.gz")
    snapshots = list(read_timeline(file, Settings().zone))
    once = seconds_for(snapshots)
    print(f"{TIMES} times the items: {seconds_for(multiplied(snapshots)) / once:.1f} times as long")


if __name__ == "__main__":
    main()
