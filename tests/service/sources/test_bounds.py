"""Whatever one source does, it costs only itself."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

from scrapers import Blocked, ScrapeError, isolation, visit
from scrapers.errors import TooSlow
from scrapers.isolation import isolated
from service.common.reasons import reason_of
from tests.world.processes import children_of, is_alive
from tests.world.programs import HOTBRIEF, eventually, launch
from tests.world.server import Answer
from tests.world.sites import Sites, rss

METRO = "青岚市地铁5号线开通"
SLOW_ENTRY = {"title": "Slow", "author": "a" * 400_000}
PRIVATE = """
import os, pathlib, re
from scrapers import *

def stuck(*_):
    pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()))
    re.match("(a+)+b", "a" * 99)

def rows(page):
    print("reading")
    return [Item(title="港口复航", url="/1", rank=1)]

class Mine(ScrapeError):
    def __str__(self):
        return "in my own words"

def refuse(page):
    raise Mine(lambda: 0)

SCRAPER = Scraper({})
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def private(world, arguments, name="own"):
    module = world.folder / f"{name}.py"
    module.write_text(PRIVATE.format(arguments), encoding="utf-8")
    world.source(name, name, "a list", module=str(module))


def stuck_pid(world):
    file = world.folder / "pid"
    return int(eventually(lambda: file.exists() and file.read_text()))


def test_a_slow_feed_fails_alone_and_the_lease_holds(world):
    world.settings |= {"lease_seconds": 2, "fetch": {"parse_seconds": 2.5}}
    world.feed(SLOW_ENTRY)
    world.hot_list(METRO)
    assert world.run().error.startswith("source blog: too slow to parse")
    assert world.telegram.headlines() == [METRO]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("parse=stuck", "too slow to parse"),
        ("parse=rows, routes=[Route('a', 'http://a.invalid', query=stuck)]", "its `query` is too"),
        ("parse=lambda page: os._exit(1)", "its parser ended without an answer"),
        ("parse=lambda page: exit()", "the layout has changed (SystemExit)"),
        (
            "parse=rows, routes=[Route('a', 'http://a.invalid', post=lambda now: dict()['NOPE'])]",
            "its `post` failed: KeyError('NOPE')",
        ),
        ("parse=refuse", "in my own words"),
        pytest.param(
            "parse=lambda page: bytes(2**31)", "parsing it takes too much", marks=on_linux
        ),
    ],
)
def test_a_private_scraper_fails_alone(world, arguments, cause):
    world.settings["fetch"] = {"parse_seconds": 0.7}
    private(world, arguments)
    world.hot_list(METRO)
    assert f"source own: {cause}" in world.run().error
    assert world.telegram.headlines() == [METRO]


@pytest.mark.parametrize("lookup", ["stuck", "lambda url: Lookup(url, parse=stuck)"])
def test_a_slow_lookup_or_article_costs_only_the_text(world, monkeypatch, lookup):
    monkeypatch.setattr("scrapers.private._CALL_SECONDS", 0.5)
    world.settings |= {"fetch": {"parse_seconds": 0.5}, "search": [], "models": []}
    world.settings["articles"] = {"allow_private": ["127.0.0.1"]}
    private(world, f"parse=rows, lookup={lookup}")
    world.sites.serve("/1", "a page")
    world.run()
    assert stuck_pid(world)
    assert world.telegram.headlines() == ["港口复航"]


def test_a_slow_answer_is_parsed_again_only_when_something_has_changed(world, monkeypatch):
    parsed, real = [], visit.parse_apart
    monkeypatch.setattr(visit, "parse_apart", lambda *job: parsed.append(job) or real(*job))

    def parses(hours_later=0):
        parsed.clear()
        assert "source blog: too slow to parse" in world.run(hours_later).error
        return len(parsed)

    world.settings["fetch"] = {"parse_seconds": 0.2}
    world.feed(SLOW_ENTRY)
    assert [parses(hours) for hours in (0, 1, 4, 2, 1)] == [1, 0, 0, 1, 0]
    world.settings["fetch"] = {"parse_seconds": 0.25}
    assert [parses(), parses()] == [1, 0]
    world.settings["fetch"] = {"parse_seconds": 10}
    world.feed({"title": "Tides"})
    assert world.run().outputs["posted"] == 1


def test_sources_that_were_too_slow_let_a_larger_healthy_one_go_first(world):
    def publish(title):
        for n in range(6):
            world.feed({"title": title, "author": "a" * 200_000}, name=f"slow{n}")

    world.settings["fetch"] = {"parse_seconds": 0.1}
    publish("Slow")
    world.run()
    world.settings |= {"pass_seconds": 9, "fetch": {"parse_seconds": 10}}
    publish("Still slow")
    body = rss({"title": METRO}) + b" " * 500_000
    world.source("good", "feed", lambda call: time.sleep(0.3) or body)
    assert "had no turn" not in world.run().error
    assert world.telegram.headlines() == [METRO]


def test_slow_jobs_give_way_to_a_quick_one(monkeypatch):
    monkeypatch.setattr(isolation, "_QUICK_SECONDS", 0.05)
    endless = partial(sum, range(10**15))
    with ThreadPoolExecutor(2) as pool:
        slow = [pool.submit(isolated, endless, 1.5) for _ in range(2)]
        eventually(lambda: all(job.running() for job in slow))
        assert isolated(partial(abs, -1), 10) == 1
        assert not all(job.done() for job in slow)
    assert [type(job.exception()) for job in slow] == [TooSlow] * 2


@on_linux
def test_a_worker_is_reused_replaced_when_dead_and_ended_when_idle(monkeypatch):
    first = isolated(os.getpid, 10)
    assert isolated(os.getpid, 10) == first != os.getpid()
    os.kill(first, signal.SIGKILL)
    eventually(lambda: not is_alive(first))
    monkeypatch.setattr(isolation, "_IDLE_SECONDS", 0.1)
    second = isolated(os.getpid, 10)
    eventually(lambda: not is_alive(second))


@pytest.mark.parametrize("error", [Blocked("a wall"), ScrapeError("a {b}"), TooSlow(1.5)])
def test_an_error_comes_back_as_it_was(error):
    [back] = isolated(partial(list, [error]), 10)
    assert (type(back), str(back), reason_of(back)) == (type(error), str(error), reason_of(error))


@on_linux
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_a_pass_that_is_parsing_and_its_worker(world, how):
    world.settings |= {"pass_seconds": 3000, "fetch": {"parse_seconds": 600}}
    private(world, "parse=stuck")
    process = launch([HOTBRIEF, "--config", world.config_file, "run"], stderr=subprocess.DEVNULL)
    worker = stuck_pid(world)
    assert children_of(process.pid) == [worker]
    process.send_signal(how)
    process.wait(30)
    eventually(lambda: not is_alive(worker))


def test_sources_that_only_waited_are_not_blamed_and_go_first_next_time(world, monkeypatch):
    monkeypatch.setattr("service.stages.scrape.stage._WORKERS", 1)
    world.settings["pass_seconds"] = 3
    world.source("hangs", "feed", lambda call: Answer(world.sites.drip()))
    world.feed({"title": "Tides"})
    waits, hangs = world.run().outputs["problems"]
    assert waits.startswith("1 of the sources had no turn")
    assert "(blog)" in waits
    assert hangs.startswith("source hangs: timed out")
    world.settings |= {"pass_seconds": 150, "fetch": {"timeout_seconds": 0.5}}
    world.sites.calls.clear()
    assert world.run().outputs["posted"] == 1
    assert world.sites.calls[0].path == "/blog"


def test_a_pass_that_holds_much_text_leaves_the_rest_to_the_next(world, monkeypatch):
    monkeypatch.setattr("service.stages.scrape.stage._WORKERS", 1)
    monkeypatch.setattr("service.stages.scrape.stage._MOST_CHARACTERS", 1)
    for title in ("Tides", "Winds", "Ferries"):
        world.feed({"title": title}, name=title)
    assert [world.run().outputs["new"] for _ in range(4)] == [1, 1, 1, 0]


def run_after(world, code):
    """`hotbrief run`, in a process that runs `code` first."""
    program = f"{code}\nfrom service.cli.main import main\nmain()"
    command = [sys.executable, "-c", program, "--config", world.config_file, "run"]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


HANGING_LOOKUPS = """
import socket, time
real = socket.getaddrinfo
def look_up(host, *rest, **options):
    return real(host, *rest, **options) if "127.0.0.1" in str(host) else time.sleep(600)
socket.getaddrinfo = look_up
"""


def test_each_timeout_holds_and_run_exits_though_name_lookups_never_end(world):
    limit, url = {"timeout_seconds": 0.3}, "http://hanging.example"
    world.settings |= {"fetch": limit, "articles": limit}
    world.settings["sources"] = [{"name": "feed", "kind": "feed", "url": url}]
    world.feed({"title": METRO, "link": f"{url}/1"})
    for hosts in (world.settings["search"], world.settings["models"]):
        hosts.insert(0, hosts[0] | limit | {"url": url})
    assert "source feed: timed out" in run_after(world, HANGING_LOOKUPS).stderr
    assert world.telegram.headlines() == [METRO]
    assert world.models.calls


def test_with_few_descriptors_every_feed_is_read(world):
    def page(call):
        time.sleep(0.1)
        return rss()

    with ExitStack() as stack:
        hosts = [stack.enter_context(Sites()) for _ in range(12)]
        urls = [host.serve(f"/{n}", page) for n in range(6) for host in hosts]
        world.settings["sources"] = [{"name": url, "kind": "feed", "url": url} for url in urls]
        limit = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))"
        assert run_after(world, limit).stderr.splitlines()[-1].startswith("succeeded")
