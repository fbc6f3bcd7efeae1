"""Stores with one real day of whole lists and with 14, for the benchmarks of what reads them."""

import argparse
import io
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import groupby
from pathlib import Path

import httpx

from scrapers.fetcher import Fetcher
from scrapers.registry import SCRAPERS
from service.config.settings import Settings
from service.context.wiring import Services, wire
from service.pipeline.execution import PassRequest
from service.pipeline.runner import Runner
from service.sources.timeline import Snapshot, read_timeline
from service.store.backup import export, read_backup, restore
from service.store.lease import between_passes
from tests.world.programs import RedisServer

TOKEN = "benchmark"
DAYS = (1, 14)


@dataclass
class Installation:
    url: str
    lists: Sequence[str]
    now: float

    def services(self) -> Services:
        """A fresh start each time."""
        sources = [
            {
                "name": name,
                "kind": name if name in SCRAPERS else "newsnow",
                "url": f"http://lists/{name}",
                "ranked": True,
            }
            for name in self.lists
        ]
        settings = {"server": {"token": TOKEN}, "store": {"url": self.url}, "sources": sources}
        settings |= {"search": [], "articles": {"max_per_pass": 0}, "digests": [{}]}
        return wire(Settings.model_validate(settings), io.StringIO(), lambda: self.now)

    def passes(self, snapshots: Sequence[Snapshot]) -> Iterator[int]:
        """Real passes on the timeline's clock, with no network. Yields each one's new rows."""

        def answer(request: httpx.Request) -> httpx.Response:
            if not (rows := listed.get(request.url.path[1:])):
                return httpx.Response(404, stream=httpx.ByteStream(b""))
            body = httpx.Response(200, json={"status": "success", "items": list(map(dict, rows))})
            return httpx.Response(200, stream=httpx.ByteStream(body.content))

        services = replace(self.services(), fetcher=Fetcher(5, httpx.MockTransport(answer)))
        runner = Runner(services)
        for at, group in groupby(snapshots, key=lambda snapshot: snapshot.at):
            self.now, listed = at.timestamp(), {s.source: s.items for s in group}
            yield runner.start(PassRequest()).result().outputs["new"]
        services.store.close()


@contextmanager
def fortnight(usage: str) -> Iterator[tuple[dict[str, list[Installation]], list[Snapshot]]]:
    """By kind of store, an installation for each of `DAYS`; and the timeline's next day.

    Both end with the same pass, late on a day, so that "today" is the same in each.
    """
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("timeline", type=Path)
    parser.add_argument("--stores", type=Path, help="a folder that keeps them for the next run")
    arguments = parser.parse_args()
    timeline = list(read_timeline(arguments.timeline, Settings().zone))
    end = timeline[0].at.replace(hour=0, minute=0, second=0) + timedelta(max(DAYS) + 1)
    stores: dict[str, list[Installation]] = {"SQLite": [], "Redis": []}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for days in DAYS:
            span = [s for s in timeline if end - timedelta(days) <= s.at < end]
            lists, now = sorted({s.source for s in span}), span[-1].at.timestamp() + 600
            if not (kept := (arguments.stores or scratch) / f"{days}.db").exists():
                list(Installation(f"sqlite:///{kept}", lists, now).passes(span))
            (folder := scratch / str(days)).mkdir()
            stack.callback((server := RedisServer(folder)).stop)
            file = shutil.copy(kept, folder)
            stores["SQLite"].append(Installation(f"sqlite:///{file}", lists, now))
            stores["Redis"].append(Installation(server.url, lists, now))
            _copy(stores["SQLite"][-1].services(), stores["Redis"][-1].services())
        yield stores, [s for s in timeline if end <= s.at < end + timedelta(1)]


def _copy(source: Services, target: Services) -> None:
    now = source.clock()
    with between_passes(target.store, 600, 0) as lease:
        restore(target.store, read_backup(export(source.store, now), now), lease, replace=False)
