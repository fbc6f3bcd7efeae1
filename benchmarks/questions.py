"""What `hot` and `trend` cost on 14 days of whole lists: python -m benchmarks.questions TIMELINE

TIMELINE is a *.jsonl.gz of whole lists. The method is in docs/contributing/measurements.md.
"""

import multiprocessing
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import compress
from statistics import mean, median

from benchmarks.fortnight import TOKEN, Installation, fortnight
from service.api.app import create_app
from service.pipeline.runner import Runner
from service.sources.timeline import Snapshot

HOT = "/v1/hot"
# In a tenth of the events, in a few dozen, in a few, and in none.
TRENDS = tuple(f"/v1/trend?q={words}" for words in ("伊朗", "油价", "小米 汽车", "没有这样的标题"))
RUNS, NEW_PROCESSES = 9, 3
HOT_TARGET, TREND_TARGET = 2, 0.25


def milliseconds(work: Callable[[], object]) -> float:
    """Of this process's processor time, which other work on the machine hardly changes."""
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000


def asker(installation: Installation, path: str) -> Callable[[], None]:
    client = create_app(Runner(installation.services())).test_client()

    def ask() -> None:
        answer = client.get(path, headers={"Authorization": f"Bearer {TOKEN}"})
        assert answer.status_code == 200, answer.text

    return ask


def first_answer(installation: Installation, path: str) -> float:
    return milliseconds(asker(installation, path))


def first_pass(installation: Installation, snapshots: Sequence[Snapshot]) -> float:
    return milliseconds(partial(next, installation.passes(snapshots)))


def in_a_new_process(work: Callable[[], float]) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work).result()


def cold(installation: Installation, path: str) -> float:
    work = partial(first_answer, installation, path)
    return median(in_a_new_process(work) for _ in range(NEW_PROCESSES))


def show(name: str, cost: float, against: float, target: float) -> None:
    verdict = "met" if cost <= target * against else "MISSED"
    print(f"{cost:7.0f} ms {against:7.0f} ms {cost / against:5.2f} {verdict:6} {name}", flush=True)


def compare_hot(day: Installation, days: Installation) -> None:
    askers = [asker(days, HOT), asker(day, HOT)]
    turns = [list(map(milliseconds, askers)) for _ in range(RUNS)]
    long, short = map(median, zip(*turns, strict=True))
    show("hot in a service, against one day", long, short, HOT_TARGET)
    show("hot in a new process, against one day", cold(days, HOT), cold(day, HOT), HOT_TARGET)


def compare_trend(installation: Installation, snapshots: Sequence[Snapshot]) -> None:
    times = sorted({snapshot.at for snapshot in snapshots})
    first_answers = [cold(installation, path) for path in TRENDS]
    first_passes = [
        in_a_new_process(partial(first_pass, installation, [s for s in snapshots if s.at == at]))
        for at in times[:NEW_PROCESSES]
    ]
    for path, cost in zip(TRENDS, first_answers, strict=True):
        show(f"{path} in a new process, against a pass", cost, median(first_passes), TREND_TARGET)

    passes = installation.passes([s for s in snapshots if s.at >= times[NEW_PROCESSES]])

    new_rows: list[int] = []
    # Each has a service of its own, so that each has to catch up with the pass.
    steps = [lambda: new_rows.append(next(passes)), *(asker(installation, p) for p in TRENDS)]
    turns = [list(map(milliseconds, steps)) for _ in range(RUNS + 1)]
    a_pass, *answers = map(mean, zip(*compress(turns[1:], new_rows[1:]), strict=True))
    print("The passes' new rows:", *new_rows[1:])
    for path, cost in zip(TRENDS, answers, strict=True):
        show(f"{path} in a service, against a pass", cost, a_pass, TREND_TARGET)


def main() -> None:
    with fortnight(__doc__) as (stores, next_day):
        for kind, (day, days) in stores.items():
            print(kind)
            compare_hot(day, days)
            compare_trend(days, next_day)


if __name__ == "__main__":
    main()
