"""Times replays in processor seconds: python -m benchmarks.replay FOLDER [--against COMMAND]

FOLDER holds headlines/ and timelines/. The method is in docs/contributing/measurements.md.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.headlines import MONTH, WEEK

HOTBRIEF = Path(sys.executable).with_name("hotbrief")
THREE_DAYS, THIRTY_DAYS = "2026-03-04", "2026-03-31"
MOST_SHARE, MOST_GROWTH = 1 / 3, 11


def seconds_for(name: str, command: Path, *arguments: str | Path) -> float:
    before = os.times()
    with TemporaryDirectory() as unconfigured:
        replay = [command, "replay", *arguments]
        summary = subprocess.check_output(replay, cwd=unconfigured, env={}, text=True)
    after = os.times()
    seconds = after.children_user - before.children_user
    seconds += after.children_system - before.children_system
    print(f"{name:12}{seconds:6.1f} s for {summary.splitlines()[0]}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path, help="the `hotbrief` of release 67734d6")
    arguments = parser.parse_args()
    week, month = (arguments.folder.resolve() / name for name in (WEEK, MONTH))
    share, now = 0.0, seconds_for("the week", HOTBRIEF, week)
    if arguments.against:
        share = now / seconds_for("67734d6", arguments.against.resolve(), week, "--top", "50")
        print(f"The week takes {share:.2f} of that release's time")
    short = seconds_for("3 days", HOTBRIEF, month, "--to", THREE_DAYS)
    growth = seconds_for("30 days", HOTBRIEF, month, "--to", THIRTY_DAYS) / short
    print(f"Ten times the days take {growth:.1f} times as long")
    return share > MOST_SHARE or growth > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
