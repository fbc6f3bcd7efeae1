"""A name lookup cannot be cancelled, so no call may wait for one."""

import socket
import threading
from functools import partial
from math import inf

import pytest
from telegram import Bot

from channels.bot_api import BotApi
from channels.channel import NotSent
from service.common.calls import CallError, call, client_options, request_json
from service.common.timing import Deadline
from service.store.protocol import StoreError
from service.store.redis import RedisStore
from tests.world.telegram import TOKEN

URL = "http://hanging.example"


@pytest.fixture
def lookup_has_ended(monkeypatch):
    release, ended = threading.Event(), threading.Event()

    def hang(*arguments, **options):
        release.wait(20)
        ended.set()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    yield ended.is_set
    release.set()


def test_a_call_to_a_host_ends_before_its_lookup(lookup_has_ended):
    request = partial(request_json, client_options(None, ""), "GET", URL)
    with pytest.raises(CallError, match="no answer in"):
        call(request, 0.3, Deadline(inf, threading.Event()))
    assert not lookup_has_ended()


def test_a_call_to_telegram_ends_before_its_lookup(lookup_has_ended):
    with pytest.raises(NotSent):
        BotApi(token=TOKEN, api_url=URL, timeout_seconds=0.3).call(Bot.get_me)
    assert not lookup_has_ended()


def test_a_call_to_redis_ends_before_its_lookup_and_the_next_does_not_wait(
    lookup_has_ended, monkeypatch
):
    store = RedisStore("redis://hanging.example", "hotbrief:")
    for seconds in (0.2, 60):
        monkeypatch.setattr("service.store.redis_client._CONNECT_SECONDS", seconds)
        with pytest.raises(StoreError, match="lookup hangs"):
            store.values(["format"])
    assert not lookup_has_ended()
