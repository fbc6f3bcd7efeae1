"""Fetches share one event loop, and must not suffer for it."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from scrapers.errors import ScrapeError
from scrapers.fetcher import Fetcher, Request
from scrapers.loop import shared_loop
from tests.world.programs import eventually
from tests.world.server import Answer


def test_time_in_which_the_loop_is_held_up_is_not_charged_to_the_site(sites):
    def page(call):
        shared_loop().call_soon_threadsafe(time.sleep, 3)
        return "news"

    assert Fetcher(2).fetch(Request(url=sites.serve("/page", page))).page.text == "news"


def test_lookups_that_hang_hold_up_no_other(sites, monkeypatch):
    def look_up(host, *rest):
        if host.startswith(b"hangs"):
            hanging.append(host)
            released.wait()
        return real("127.0.0.1", *rest)

    real, hanging, released = socket.getaddrinfo, [], threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    fetcher, url = Fetcher(60), sites.serve("/page", "news")
    with ThreadPoolExecutor(40) as pool:
        try:
            for n in range(40):
                pool.submit(fetcher.fetch, Request(url=url.replace("127.0.0.1", f"hangs{n}.test")))
            eventually(lambda: len(hanging) == 40)
            assert fetcher.fetch(Request(url=url.replace("127.0.0.1", "a.test"))).page.body
        finally:
            released.set()


def test_a_fetch_that_never_has_its_turn_says_so(sites):
    fetcher = Fetcher(60)
    request = Request(url=sites.serve("/page", lambda call: Answer(sites.drip())))
    with ThreadPoolExecutor(6) as pool:
        pool.map(fetcher.fetch, [request] * 6)
        eventually(lambda: len(sites.calls) == 6)
        with pytest.raises(ScrapeError, match="behind other requests"):
            fetcher.fetch(request, time.monotonic() + 0.3)
        sites.closing.set()
