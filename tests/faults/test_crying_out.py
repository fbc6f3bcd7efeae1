"""Real processes that are killed, or whose disk, log or threads fail them."""

import os
import resource
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from service.cli import ending, streams
from service.cli.main import main
from service.config.settings import Settings
from service.context.wiring import open_store
from service.pipeline import execution
from service.store.lease import LEASE_KEY
from service.store.protocol import Delete
from service.store.reports import REPORT_INDEX, REPORTS
from tests.world.commands import FORKS
from tests.world.programs import TRIGGER_TOKEN, eventually, free_port
from tests.world.sites import hot_list
from tests.world.telegram import OPERATOR, refusal

METRO = "青岚市地铁5号线开通"


def _main(arguments, environ, prepare):
    os.environ.clear()
    os.environ.update(environ)
    for number in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), number)
    prepare()
    main(arguments, "hotbrief")


def start(world, prepare=tuple, *words):
    arguments = ["--config", str(world.config_file), *(words or ["run"])]
    process = FORKS.Process(target=_main, args=(arguments, dict(os.environ), prepare), daemon=True)
    process.start()
    return process


def status_of(process):
    process.join(60)
    process.kill()
    return process.exitcode


def alerts(world):
    return [post.text for post in world.telegram.posts_in(OPERATOR)]


@pytest.fixture(autouse=True)
def _plain(world):
    world.settings |= {"language": "en", "search": [], "models": []}
    world.hot_list(METRO)


def kill_a_pass(world):
    """While it scrapes. Its lease is then ended, as time would."""
    world.source("weibo", "weibo", lambda call: process.kill() or hot_list())
    process = start(world)
    assert status_of(process) == -signal.SIGKILL
    with closing(open_store(Settings.model_validate(world.settings), time.time)) as store:
        store.commit([Delete(LEASE_KEY)])
        return [REPORTS.get(store, name).status for name, _ in store.members(REPORT_INDEX)]


@pytest.mark.usefixtures("on_each_store")
def test_killed_passes_are_told_though_none_ends(world):
    world.settings["alerts"]["after_failures"] = 2
    counts = [(statuses := kill_a_pass(world)) and len(alerts(world)) for _ in range(4)]
    assert (counts, statuses) == ([0, 0, 1, 1], ["failed"] * 3 + ["running"])
    assert "killed" in alerts(world)[0]
    world.hot_list(METRO)
    assert status_of(start(world)) == 0
    assert "recovered" in alerts(world)[1]


def test_the_next_good_pass_tells_of_a_killed_one(world):
    world.settings["alerts"]["after_failures"] = 1
    kill_a_pass(world)
    world.hot_list(METRO)
    assert [status_of(start(world)) for _ in range(2)] == [0, 0]
    assert ["killed" in alert for alert in alerts(world)] == [True, False]


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def test_a_full_disk_is_told_once_and_so_is_its_end(world):
    assert status_of(start(world)) == 0
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=1)]
    counts = [status_of(start(world, full_disk)) and len(alerts(world)) for _ in range(5)]
    assert (counts, "not full" in alerts(world)[0]) == ([0, 0, 0, 1, 1], True)
    assert status_of(start(world, full_disk, "events")) == 0
    assert [status_of(start(world)) for _ in range(2)] == [0, 0]
    assert ["recovered" in alert for alert in alerts(world)] == [False, True]


def test_a_run_that_can_count_nowhere_alerts_at_once(world, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(world.config_file))
    assert status_of(start(world, full_disk)) == 1
    assert "store.db" in alerts(world)[0]


def full_streams():
    for number in (1, 2):
        os.dup2(os.open("/dev/full", os.O_WRONLY), number)


def closed_streams():
    os.close(1), os.close(2)
    sys.stdout = sys.__stdout__ = sys.stderr = sys.__stderr__ = None


def broken_pipes():
    reading, writing = os.pipe()
    os.dup2(writing, 1), os.dup2(writing, 2), os.close(reading)


def stalled_log():
    streams._PATIENCE_SECONDS = 0.05
    _, writing = os.pipe()
    os.set_blocking(writing, False)
    with suppress(BlockingIOError):
        while os.write(writing, b"x" * 4096):
            pass
    os.set_blocking(writing, True)
    os.dup2(writing, 2)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
@pytest.mark.parametrize("fault", [full_streams, closed_streams, broken_pipes, stalled_log])
def test_a_pass_needs_no_log(world, fault):
    assert status_of(start(world, fault, "run", "--json")) == 0
    assert world.telegram.headlines() == [METRO]


@pytest.mark.parametrize("words", [["run"], ["run", "--json"]])
def test_a_post_that_could_not_be_printed_waits(world, words):
    world.channel.clear()
    world.channel |= {"min_score": 0, "categories": "all"}
    assert status_of(start(world, broken_pipes, *words)) == 1
    assert METRO in world.cli("run").stdout


def hanging_thread():
    threading.Thread(target=threading.Event().wait, daemon=False).start()


def test_run_exits_with_its_pass(world):
    assert status_of(start(world, hanging_thread)) == 0


def hanging_stage():
    def hang(run):
        os.kill(os.getpid(), signal.SIGTERM)
        threading.Event().wait()

    ending._GRACE_SECONDS = 0.1
    execution.select = hang


def test_sigterm_ends_a_run_whose_pass_hangs(world):
    assert status_of(start(world, hanging_stage)) == 1


def test_idle_connections_keep_no_trigger_out_and_sigterm_ends_a_pass_that_hangs(world):
    port = world.settings["server"]["port"] = free_port()
    process = start(world, hanging_stage, "serve")

    def connect():
        with suppress(ConnectionRefusedError):
            return stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))

    with ExitStack() as stack:
        stack.callback(process.kill)
        idle = [eventually(connect) for _ in range(200)]
        for half_spoken in idle[-40:]:
            half_spoken.sendall(b"POST /v1/workflows/run HTTP/1.1\r\n")
        request = (
            f"POST /v1/workflows/run HTTP/1.0\r\nAuthorization: Bearer {TRIGGER_TOKEN}\r\n\r\n"
        )
        assert idle[0].recv(1) == b""
        connect().sendall(request.encode())
        assert status_of(process) == 1
    assert world.sites.calls
