"""A pass with nothing new, against asking one by one: python -m benchmarks.speed

Needs Linux and redis-server. The method is in docs/contributing/measurements.md.
"""

import argparse
import asyncio
import json
import socket
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address
from pathlib import Path

import httpx

from benchmarks.resident import Peak
from tests.world.programs import TRIGGER_TOKEN, RedisServer, Service, to_toml
from tests.world.sites import hot_list, rss

LISTS, ROWS, ENTRIES = 11, 50, 40
FEW, MANY = 100, 1000
STORES = ("sqlite", "redis")
FIRST_HOST = ip_address("127.1.0.1")
DELAY_SECONDS = 0.2
PASSES = 5
PAUSE_SECONDS = 1.5  # so that each pass starts its own worker, as real ones do
LEAST_SPEED, MOST_MEGABYTES, MOST_GROWTH, MOST_FOR_RESTAMPED = 40, 130, 11, 1.5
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


async def serve(listener: socket.socket, bodies: Mapping[str, bytes]) -> None:
    """Sends no validators, so every pass downloads every body."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        path, _, query = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode().partition("?")
        body = bodies[path]
        if query == "restamped":
            stamp = f"<channel><lastBuildDate>{time.time()}</lastBuildDate>"
            body = body.replace(b"<channel>", stamp.encode())
        await asyncio.sleep(DELAY_SECONDS)
        head = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        writer.write(head.encode() + body)
        writer.close()

    server = await asyncio.start_server(answer, sock=listener, backlog=len(bodies))
    await server.serve_forever()


def paths(feeds: int) -> list[str]:
    return [f"/weibo/{n}" for n in range(LISTS)] + [f"/feed/{n}" for n in range(feeds)]


def start_sites(bodies: Mapping[str, bytes]) -> int:
    """The port of a server that is a thread, so that it ends when this process does."""
    # Bound to the loopback device, one socket answers at all of 127.0.0.0/8 and to no network.
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    listener.bind(("", 0))
    listener.listen()
    serving = serve(listener, bodies)
    threading.Thread(target=asyncio.run, args=(serving,), daemon=True).start()
    return int(listener.getsockname()[1])


def sources_at(port: int, feeds: int, query: str = "") -> list[dict[str, str]]:
    """Their settings. Each has its own host, so none waits for the limit on requests to one."""
    return [
        {
            "name": path,
            "kind": path.split("/")[1],
            "url": f"http://{FIRST_HOST + number}:{port}{path}{query}",
        }
        for number, path in enumerate(paths(feeds))
    ]


def one_by_one(sources: list[dict[str, str]]) -> float:
    with httpx.Client(trust_env=False) as client:
        started = time.perf_counter()
        for source in sources:
            client.get(source["url"]).raise_for_status()
        return time.perf_counter() - started


@contextmanager
def serving(sources: list[dict[str, str]], store: str, **more: object) -> Iterator[Service]:
    """On an empty store, with a terminal channel and no search or model."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = f"sqlite:///{folder}/store.db"
        if store == "redis":
            url = (redis := RedisServer(folder)).url
            stack.callback(redis.stop)
        server = {"port": 0, "token": TRIGGER_TOKEN}
        settings = {"server": server, "store": {"url": url}, "sources": sources, "search": []}
        settings["articles"] = {"max_per_pass": 0}
        (folder / "config.toml").write_text(to_toml(settings | more))
        service = Service(folder / "config.toml")
        stack.callback(service.stop)
        yield service


def in_service(sources: list[dict[str, str]], store: str) -> tuple[float, float, float]:
    """The first pass's seconds, the median of the quiet ones, and the peak memory in MB."""
    with serving(sources, store, **BUDGETS) as service, Peak(service.process.pid) as peak:
        seconds = []
        for number in range(1 + PASSES):
            time.sleep(PAUSE_SECONDS)
            started = time.perf_counter()
            data = service.trigger()
            seconds.append(time.perf_counter() - started)
            assert (data["status"], data["outputs"]["sources"]) == ("succeeded", len(sources)), data
            assert bool(data["outputs"]["new"]) == (number == 0)
    return seconds[0], statistics.median(seconds[1:]), peak.megabytes


def measure(store: str, name: str, sources: list[dict[str, str]]) -> tuple[float, float]:
    first, quiet, peak = in_service(sources, store)
    print(f"{store:7}{name:14} first {first:5.2f} s, quiet {quiet:.2f} s, {peak:.0f} MB")
    return quiet, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, choices=(FEW, MANY), help="only this size")
    parser.add_argument("--store", choices=STORES, help="only this store")
    only = parser.parse_args()
    port = start_sites({path: body_of(path) for path in paths(MANY)})
    few = sources_at(port, FEW)
    serial = one_by_one(few) if only.feeds != MANY else None
    if serial:
        print(f"one by one: {serial:.1f} s")
    missed = False
    for store in [only.store] if only.store else STORES:
        if serial:
            quiet, peak = measure(store, f"{FEW} feeds", few)
            print(f"{store:7}{serial / quiet:.1f} times as fast as one by one")
            restamped, _ = measure(store, f"{FEW} restamped", sources_at(port, FEW, "?restamped"))
            print(f"{store:7}restamped feeds take {restamped / quiet:.2f} times as long")
            missed |= serial / quiet < LEAST_SPEED or peak > MOST_MEGABYTES
            missed |= restamped / quiet > MOST_FOR_RESTAMPED
        if only.feeds != FEW:
            slow, _ = measure(store, f"{MANY} feeds", sources_at(port, MANY))
        if not only.feeds:
            print(f"{store:7}{MANY} feeds take {slow / quiet:.1f} times as long as {FEW}")
            missed |= slow / quiet > MOST_GROWTH
    return missed


if __name__ == "__main__":
    sys.exit(main())
