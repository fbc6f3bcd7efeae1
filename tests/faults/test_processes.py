"""The trials and benchmarks touch no process but their own, and leave none behind."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.faults.child import Child
from benchmarks.faults.rig import rigged
from tests.world.programs import eventually, launch, require


def running_in(session):
    """The command lines of its processes. A zombie has none."""
    commands = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(folder.name)) == session:
                commands.append((folder / "cmdline").read_text().replace("\0", " "))
    return list(filter(None, commands))


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")
def test_a_killed_speed_benchmark_leaves_no_server(tmp_path, pytestconfig):
    require("redis-server")
    require("curl")
    benchmark = launch(
        [sys.executable, "-m", "benchmarks.speed", "--feeds", "1000", "--store", "redis"],
        cwd=pytestconfig.rootpath,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        eventually(lambda: any("curl" in line for line in running_in(benchmark.pid)), 120)
        before = "\n".join(running_in(benchmark.pid))
    finally:
        benchmark.kill()
        benchmark.wait()
    assert "redis-server" in before
    assert "config.toml serve" in before
    eventually(lambda: not running_in(benchmark.pid))


def test_a_child_that_has_exited_is_not_signalled(monkeypatch):
    with rigged("sqlite", "1") as rig:
        child = Child(rig)
        child.follow()
        child._process.join()
        monkeypatch.setattr(os, "kill", lambda *_: pytest.fail("a signal was sent"))
        child.signal(signal.SIGKILL)
