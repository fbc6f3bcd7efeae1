"""Times the console's pages over a real week: python -m benchmarks.console FOLDER [--serve]

FOLDER holds a timeline (*.jsonl.gz). The method is in docs/contributing/measurements.md.
"""

import argparse
import io
import statistics
import tempfile
import threading
import time
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import httpx
from waitress import create_server

from scrapers.fetcher import Fetcher
from scrapers.registry import SCRAPERS
from service.api.app import create_app
from service.config.settings import Settings
from service.console.routes import with_console
from service.context.view import open_view
from service.context.wiring import wire
from service.operator.history import find_events
from service.pipeline.execution import PassRequest
from service.pipeline.runner import Runner
from service.sources.timeline import read_timeline

TOKEN = "benchmark"
RUNS = 5


def filled(timeline: Path, folder: str) -> Runner:
    """Real passes over the timeline, on its clock. Only the network is replaced."""
    snapshots = list(read_timeline(timeline, Settings().zone))
    sources = [
        {
            "name": name,
            "kind": name if name in SCRAPERS else "newsnow",
            "url": f"http://lists/{name}",
            "ranked": True,
        }
        for name in dict.fromkeys(snapshot.source for snapshot in snapshots)
    ]
    settings = {"server": {"token": TOKEN}, "store": {"url": f"sqlite:///{folder}/store.db"}}
    settings |= {"sources": sources, "search": [], "articles": {"max_per_pass": 0}, "digests": [{}]}
    now, listed = snapshots[0].at, {}

    def answer(request: httpx.Request) -> httpx.Response:
        if not (rows := listed.get(request.url.path[1:])):
            return httpx.Response(404, stream=httpx.ByteStream(b""))
        body = httpx.Response(200, json={"status": "success", "items": [dict(row) for row in rows]})
        return httpx.Response(200, stream=httpx.ByteStream(body.content))

    services = wire(Settings.model_validate(settings), io.StringIO(), lambda: now.timestamp())
    runner = Runner(replace(services, fetcher=Fetcher(5, httpx.MockTransport(answer))))
    for at, group in groupby(snapshots, key=lambda snapshot: snapshot.at):
        now, listed = at, {snapshot.source: snapshot.items for snapshot in group}
        runner.start(PassRequest()).result()
    return runner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--serve", action="store_true", help="then keep serving, to look at")
    arguments = parser.parse_args()
    [timeline] = arguments.folder.glob("*.jsonl.gz")
    with tempfile.TemporaryDirectory() as folder:
        runner = filled(timeline, folder)
        run = open_view(runner.services)
        events = find_events(run)
        largest = max(events, key=lambda event: len(event.mentions))
        server = create_server(with_console(create_app(runner), runner), host="127.0.0.1", port=0)
        threading.Thread(target=server.run, daemon=True).start()
        address = f"http://127.0.0.1:{server.effective_port}"
        paths = ["/", "/events", "/events?q=中国", "/events?state=held&category=world"]
        paths += [f"/events/{largest.id}", "/review", "/sources", "/digests"]
        print(f"{len(events)} events; median and slowest of {RUNS} requests")
        with httpx.Client(base_url=address, trust_env=False) as client:
            client.post("/login", data={"token": TOKEN})
            for path in (*paths, f"/digests/daily/{run.local_time.date()}"):
                answers = (client.get(path).raise_for_status() for _ in range(RUNS))
                times = [answer.elapsed.total_seconds() * 1000 for answer in answers]
                print(
                    f"{statistics.median(times):5.0f} ms {max(times):5.0f} ms  {path}", flush=True
                )
        while arguments.serve:
            print(f"{address}, with the token {TOKEN}", flush=True)
            time.sleep(86_400)


if __name__ == "__main__":
    main()
