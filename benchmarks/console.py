"""Times each page with one day and with 14 stored: python -m benchmarks.console TIMELINE

TIMELINE is a *.jsonl.gz of whole lists. The method is in docs/contributing/measurements.md.
"""

import argparse
import io
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import groupby, takewhile
from pathlib import Path

import httpx
from flask.testing import FlaskClient

from scrapers.fetcher import Fetcher
from scrapers.registry import SCRAPERS
from service.api.app import create_app
from service.config.settings import Settings
from service.console.routes import with_console
from service.context.view import open_view
from service.context.wiring import Services, wire
from service.operator.history import find_events
from service.pipeline.execution import PassRequest
from service.pipeline.runner import Runner
from service.sources.timeline import Snapshot, read_timeline
from service.store.backup import export, read_backup, restore
from service.store.lease import between_passes
from tests.world.programs import RedisServer

TOKEN = "benchmark"
DAYS = (1, 14)
RUNS = 9
TARGET = 2
# They fill a page in one day, fill it only in more, and find nothing.
SEARCHES = ("中国", "美国 伊朗", "没有这样的标题")


def wired(snapshots: Sequence[Snapshot], store: str, clock: Callable[[], float]) -> Services:
    sources = [
        {
            "name": name,
            "kind": name if name in SCRAPERS else "newsnow",
            "url": f"http://lists/{name}",
            "ranked": True,
        }
        for name in sorted({snapshot.source for snapshot in snapshots})
    ]
    settings = {"server": {"token": TOKEN}, "store": {"url": store}}
    settings |= {"sources": sources, "search": [], "articles": {"max_per_pass": 0}, "digests": [{}]}
    return wire(Settings.model_validate(settings), io.StringIO(), clock)


def fill(file: Path, snapshots: Sequence[Snapshot]) -> None:
    """Real passes over the timeline, on its clock. Only the network is replaced."""
    now, listed = snapshots[0].at, {}

    def answer(request: httpx.Request) -> httpx.Response:
        if not (rows := listed.get(request.url.path[1:])):
            return httpx.Response(404, stream=httpx.ByteStream(b""))
        body = httpx.Response(200, json={"status": "success", "items": [dict(row) for row in rows]})
        return httpx.Response(200, stream=httpx.ByteStream(body.content))

    services = wired(snapshots, f"sqlite:///{file}", lambda: now.timestamp())
    runner = Runner(replace(services, fetcher=Fetcher(5, httpx.MockTransport(answer))))
    for at, group in groupby(snapshots, key=lambda snapshot: snapshot.at):
        now, listed = at, {snapshot.source: snapshot.items for snapshot in group}
        runner.start(PassRequest()).result()
    services.store.close()


def last_days(timeline: Path) -> dict[int, list[Snapshot]]:
    """Each span ends with the same pass, late on a day, so that "today" is the same in each."""
    snapshots = list(read_timeline(timeline, Settings().zone))
    end = snapshots[0].at.replace(hour=0, minute=0, second=0) + timedelta(max(DAYS) + 1)
    before = list(takewhile(lambda snapshot: snapshot.at < end, snapshots))
    return {days: [s for s in before if s.at >= end - timedelta(days)] for days in DAYS}


def copy(source: Services, target: Services) -> None:
    now = source.clock()
    with between_passes(target.store, 600, 0) as lease:
        restore(target.store, read_backup(export(source.store, now), now), lease, replace=False)


def pages(services: Services) -> dict[str, str]:
    """By name. The events are the largest that began in the last day, and in the first."""
    view = open_view(services)
    events = sorted(find_events(view), key=lambda event: -len(event.mentions))
    first_day_ends = min(event.first_seen for event in events) + 86_400
    new = next(event for event in events if event.first_seen >= view.midnight)
    old = next(event for event in events if event.first_seen < first_day_ends)
    paths = ["/", "/events", *(f"/events?q={words}" for words in SEARCHES)]
    paths += ["/events?state=posted", "/events?state=uncertain", "/events?category=world"]
    paths += ["/events?source=weibo", "/review", "/review?tab=filtered", "/review?tab=uncertain"]
    paths += ["/sources", "/feeds", "/digests", f"/digests/daily/{view.local_time.date()}"]
    named = {"an event of today": f"/events/{new.id}", "an old event": f"/events/{old.id}"}
    named["its page for merging"] = f"/events/{old.id}/merge"
    return {path: path for path in paths} | named


def signed_in(services: Services) -> FlaskClient:
    runner = Runner(services)
    client = with_console(create_app(runner), runner).test_client()
    client.post("/login", data={"token": TOKEN})
    return client


def milliseconds(client: FlaskClient, path: str) -> float:
    """Of this process's processor time, which other work on the machine hardly changes."""
    started = time.process_time()
    answer = client.get(path, headers={"Accept-Language": "zh"})
    assert answer.status_code == 200, (path, answer.status)
    return (time.process_time() - started) * 1000


def compare(spans: Sequence[Callable[[], Services]]) -> bool:
    """The spans take turns, so that a busy moment slows both. Gives whether all met the target."""
    paths, clients = [pages(span()) for span in spans], [signed_in(span()) for span in spans]
    print(f"{DAYS[0]:4} day {DAYS[1]:3} days  ratio   first visits (ms; the best of {RUNS})")
    ratios = []
    for name in paths[0]:
        turns = [(client, own[name]) for client, own in zip(clients, paths, strict=True)]
        first, *rest = ([milliseconds(*turn) for turn in turns] for _ in range(RUNS + 1))
        short, long = map(min, zip(*rest, strict=True))
        ratios.append(long / short)
        print(f"{short:8.1f} {long:8.1f} {ratios[-1]:6.2f} {first[0]:7.0f} {first[1]:6.0f}  {name}")
    return max(ratios) <= TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timeline", type=Path)
    parser.add_argument("--stores", type=Path, help="a folder that keeps them for the next run")
    arguments = parser.parse_args()
    spans = last_days(arguments.timeline)
    snapshots = spans[max(DAYS)]
    now = snapshots[-1].at.timestamp() + 600
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stores: dict[str, list[Callable[[], Services]]] = {"SQLite": [], "Redis": []}
        for days in DAYS:
            if not (file := (arguments.stores or scratch) / f"{days}.db").exists():
                fill(file, spans[days])
            (scratch / str(days)).mkdir()
            stack.callback((server := RedisServer(scratch / str(days))).stop)
            for kind, url in (("SQLite", f"sqlite:///{file}"), ("Redis", server.url)):
                stores[kind].append(partial(wired, snapshots, url, lambda: now))
            copy(stores["SQLite"][-1](), stores["Redis"][-1]())
        met = []
        for kind, wirings in stores.items():
            print(kind, flush=True)
            met.append(compare(wirings))
    print(f"The target of {TARGET} times is {'met' if all(met) else 'missed'}.")


if __name__ == "__main__":
    main()
