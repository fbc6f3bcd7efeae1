"""A pass with nothing new, against asking one by one: python -m benchmarks.speed

Needs Linux and redis-server. The method is in docs/sources.md.
"""

import argparse
import asyncio
import json
import multiprocessing
import re
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from tests.world.programs import TRIGGER_TOKEN, RedisServer, Service, to_toml
from tests.world.sites import hot_list, rss

LISTS, ROWS, ENTRIES = 11, 50, 20
DELAY_SECONDS = 0.2
PASSES = 5
# On a slow core, the first pass over 1,000 feeds outlasts the default budgets.
BUDGETS = {"pass_seconds": 600, "fetch": {"timeout_seconds": 60}}


def body_of(path: str) -> bytes:
    _, kind, number = path.split("/")
    if kind == "weibo":
        return json.dumps(hot_list(*(f"第{number}榜的第{n}个话题" for n in range(ROWS)))).encode()
    entries = (
        {
            "title": f"Entry {entry} of feed {number}",
            "link": f"https://feed{number}.example/{entry}",
            "guid": f"{number}-{entry}",
            "pubDate": "Mon, 03 Mar 2025 12:00:00 GMT",
            "description": "<p>A sentence of <b>ordinary</b> length about the day.</p>" * 5,
        }
        for entry in range(ENTRIES)
    )
    return rss(*entries)


def serve(listeners: dict[str, socket.socket], restamped: bool) -> None:
    """Sends no validators, so every pass downloads every body."""
    bodies = {path: body_of(path) for path in listeners}

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        body = bodies[(await reader.readuntil(b"\r\n\r\n")).split()[1].decode()]
        if restamped:
            stamp = f"<channel><lastBuildDate>{time.time()}</lastBuildDate>"
            body = body.replace(b"<channel>", stamp.encode())
        await asyncio.sleep(DELAY_SECONDS)
        head = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        writer.write(head.encode() + body)
        writer.close()

    async def forever() -> None:
        for listener in listeners.values():
            await asyncio.start_server(answer, sock=listener)
        await asyncio.Event().wait()

    asyncio.run(forever())


@contextmanager
def sites(feeds: int, restamped: bool = False) -> Iterator[list[dict[str, str]]]:
    """The settings of sources that another process serves, each on its own address."""
    paths = [f"/weibo/{n}" for n in range(LISTS)] + [f"/feed/{n}" for n in range(feeds)]
    listeners = {
        path: socket.create_server((f"127.1.{n // 250}.{n % 250 + 1}", 0))
        for n, path in enumerate(paths)
    }
    server = multiprocessing.get_context("fork").Process(target=serve, args=(listeners, restamped))
    server.start()
    try:
        yield [
            {"name": path, "kind": path.split("/")[1], "url": "http://{}:{}".format(*at) + path}
            for path, at in ((path, listener.getsockname()) for path, listener in listeners.items())
        ]
    finally:
        server.kill()
        for listener in listeners.values():
            listener.close()


def one_by_one(sources: list[dict[str, str]]) -> float:
    with httpx.Client(trust_env=False) as client:
        started = time.perf_counter()
        for source in sources:
            client.get(source["url"]).raise_for_status()
        return time.perf_counter() - started


def in_service(sources: list[dict[str, str]], store: str) -> tuple[float, float, float]:
    """The first pass's seconds, the median of the quiet ones, and the peak memory in MB."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = f"sqlite:///{folder}/store.db"
        if store == "redis":
            url = (redis := RedisServer(folder)).url
            stack.callback(redis.stop)
        server = {"port": 0, "token": TRIGGER_TOKEN}
        settings = {"server": server, "store": {"url": url}, "sources": sources, "search": []}
        (folder / "config.toml").write_text(to_toml(settings | BUDGETS))
        service = Service(folder / "config.toml")
        stack.callback(service.stop)
        seconds = []
        for number in range(1 + PASSES):
            started = time.perf_counter()
            data = service.trigger()
            seconds.append(time.perf_counter() - started)
            assert (data["status"], data["outputs"]["sources"]) == ("succeeded", len(sources)), data
            assert bool(data["outputs"]["new"]) == (number == 0)
        status = Path(f"/proc/{service.process.pid}/status").read_text()
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
        return seconds[0], statistics.median(seconds[1:]), peak


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    missed = False
    with sites(100) as few, sites(100, restamped=True) as restamped, sites(1000) as many:
        serial = one_by_one(few)
        print(f"one by one: {serial:.1f} s")
        for store in ("sqlite", "redis"):
            runs = {"100 feeds": few, "100 restamped": restamped, "1000 feeds": many}
            figures = {name: in_service(sources, store) for name, sources in runs.items()}
            for name, (first, quiet, peak) in figures.items():
                print(
                    f"{store:7}{name:14} first {first:5.2f} s, quiet {quiet:.2f} s, {peak:.0f} MB"
                )
            _, quiet, peak = figures["100 feeds"]
            speed, growth = serial / quiet, figures["1000 feeds"][1] / quiet
            print(f"{store:7}{speed:.1f} times one by one; 1000 feeds take {growth:.1f} times 100")
            missed |= speed < 20 or growth > 11 or peak > 150
    return missed


if __name__ == "__main__":
    sys.exit(main())
