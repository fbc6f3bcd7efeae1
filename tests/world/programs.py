"""Real programs on loopback: redis-server, hotbrief and curl."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import redis

HOTBRIEF = str(Path(sys.executable).with_name("hotbrief"))
TRIGGER_TOKEN = "a-long-trigger-secret"

# Linux takes the thread that started a program for its parent, so that thread must last.
_parent = ThreadPoolExecutor(1)


def require(program):
    """Skip without the program, except in CI."""
    if path := shutil.which(program):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def launch(command, **options):
    """A `Popen` that cannot outlive this process, however this process ends."""
    tether = [sys.executable, "-IS", Path(__file__).with_name("tether.py"), str(os.getpid())]
    return _parent.submit(subprocess.Popen, [*tether, *command], **options).result()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=30):
    end = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return result


def to_toml(settings):
    def value(v):
        if isinstance(v, dict):
            return "{" + ", ".join(f"{key} = {value(inner)}" for key, inner in v.items()) + "}"
        if isinstance(v, list):
            return "[" + ", ".join(map(value, v)) + "]"
        return json.dumps(v, ensure_ascii=False)

    return "".join(f"{key} = {value(v)}\n" for key, v in settings.items())


class RedisServer:
    def __init__(self, folder, *options):
        self._options = ["--dir", folder, "--save", "", *options]
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.client = redis.Redis.from_url(self.url, decode_responses=True, protocol=2)
        self.start()

    def start(self):
        options = f"--bind 127.0.0.1 --port {self._port} --appendonly yes".split()
        command = [require("redis-server"), *options, *self._options]
        self._process = launch(command, stdout=subprocess.DEVNULL)
        eventually(lambda: not self.is_running or self._answers())

    def stop(self, how=signal.SIGTERM):
        self._process.send_signal(how)
        self._process.wait()

    @property
    def is_running(self):
        return self._process.poll() is None

    def _answers(self):
        try:
            return self.client.ping()
        except redis.RedisError:
            return False


class Service:
    """`hotbrief serve`, on a port of the system's choosing."""

    def __init__(self, config_file):
        self.config_file = config_file
        self._log = config_file.with_name(f"serve-{time.monotonic_ns()}.log")
        with self._log.open("w") as log:
            command = [HOTBRIEF, "--config", config_file, "serve"]
            self.process = launch(command, stdout=log, stderr=log)
        try:
            self.url = eventually(self._address, 120)[1]
        except BaseException:
            self.process.kill()  # no one else has a handle on it yet
            raise
        self.endpoint = f"{self.url}/v1/workflows/run"

    @property
    def log(self):
        return self._log.read_text()

    def curl_command(self, *options, url=None, token=TRIGGER_TOKEN):
        header = f"Authorization: Bearer {token}"
        return [require("curl"), "-sS", "-X", "POST", url or self.endpoint, "-H", header, *options]

    def curl(self, *options, **request):
        """The status and the body."""
        command = self.curl_command("-w", "\n%{http_code}", *options, **request)
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        body, _, status = output.rpartition("\n")
        return int(status), body

    def trigger(self):
        """The line that users wrote for Dify. Gives the answer's `data`."""
        body = '{"inputs":{},"response_mode":"blocking","user":"cron"}'
        status, text = self.curl(
            "-H", "Content-Type: application/json", "-d", body, "--max-time", "180"
        )
        assert status == 200, text
        return json.loads(text)["data"]

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def _address(self):
        assert self.process.poll() is None, self.log
        return re.search(r'listening on (\S+?)["\n]', self.log)
