"""Three `hotbrief serve` on one Redis, triggered by many callers at once."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from itertools import chain

from benchmarks.faults.audit import audit
from benchmarks.faults.rig import rigged
from tests.world.programs import TRIGGER_TOKEN, Service
from tests.world.server import Call

REPLICAS, CALLERS = 3, 200
_TRIGGER = b'{"inputs": {}, "response_mode": "blocking", "user": "cron"}'
_SECONDS_BETWEEN_CHECKS = 0.05


@dataclass(frozen=True)
class Result:
    counts: Counter[str]
    triggers: Counter[int]
    """By status; 0 is no answer."""
    passes: list[int]
    """For each replica."""
    health: Counter[int]
    slowest_health_seconds: float


def run(triggers_each: int, seed: int) -> Result:
    with rigged("redis", str(seed)) as rig, ThreadPoolExecutor(CALLERS + REPLICAS) as pool:
        world = rig.world

        def turn_and_list(call: Call) -> object:
            """Every pass finds new titles, and so has something to double."""
            if world.telegram.posts:
                rig.newsroom.turn()
            return world.sites.pages["/weibo"]

        world.settings["sources"][0]["url"] = world.sites.serve("/turning", turn_and_list)
        services = [world.serve() for _ in range(REPLICAS)]
        start, done = threading.Barrier(CALLERS), threading.Event()

        def call(number: int) -> list[int]:
            start.wait()
            return [_trigger(services[number % REPLICAS]) for _ in range(triggers_each)]

        watchers = [pool.submit(_watch, service, done) for service in services]
        try:
            statuses = list(pool.map(call, range(CALLERS)))
        finally:
            done.set()
        checks = [check for watcher in watchers for check in watcher.result()]
        return Result(
            counts=audit(rig),
            triggers=Counter(chain(*statuses)),
            passes=[sum(s.count(200) for s in statuses[n::REPLICAS]) for n in range(REPLICAS)],
            health=Counter(status for status, _ in checks),
            slowest_health_seconds=max(seconds for _, seconds in checks),
        )


def _watch(service: Service, done: threading.Event) -> list[tuple[int, float]]:
    checks: list[tuple[int, float]] = []
    while not (checks and done.wait(_SECONDS_BETWEEN_CHECKS)):
        started = time.monotonic()
        checks.append((_status(service, "GET", "/healthz"), time.monotonic() - started))
    return checks


def _trigger(service: Service) -> int:
    return _status(service, "POST", "/v1/workflows/run", _TRIGGER)


def _status(service: Service, method: str, path: str, body: bytes | None = None) -> int:
    connection = HTTPConnection(service.url.removeprefix("http://"), timeout=60)
    try:
        connection.request(method, path, body, {"Authorization": f"Bearer {TRIGGER_TOKEN}"})
        response = connection.getresponse()
        response.read()
        return response.status
    except (OSError, HTTPException):
        return 0
    finally:
        connection.close()
