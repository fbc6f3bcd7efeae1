"""Rebuilds the bundled weights: python -m benchmarks.training FOLDER"""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.headlines import month_windows
from benchmarks.training import pairs, titles

SERVICE = Path(__file__).parents[2] / "service"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the data folder, which holds headlines/")
    parser.add_argument(
        "--leave-out", default="", metavar="MONTH", help="such as 2026-03, to tune on that month"
    )
    arguments = parser.parse_args()
    windows = month_windows(arguments.folder)
    with threadpool_limits(1):  # sums in a fixed order
        weights = titles.train(arguments.folder, windows, arguments.leave_out)
        (SERVICE / "editorial/titles.weights").write_bytes(weights)
        # Second, as it reads the classifier's ratings.
        (SERVICE / "events/pairs.json").write_bytes(pairs.train(windows))


if __name__ == "__main__":
    main()
