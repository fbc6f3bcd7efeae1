"""Each shipped trigger, as its scheduler would run it, against `hotbrief serve`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.world.programs import TRIGGER_TOKEN, require
from tests.world.server import Answer

DEPLOY = Path(__file__).parents[2] / "deploy"
VARIABLES = ("HOTBRIEF_URL", "HOTBRIEF_TOKEN")


def program(folder, name, body):
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)


def crontab(folder, variables):
    text = (DEPLOY / "crontab").read_text(encoding="utf-8")
    assert tuple(re.findall(r"^(\w+)=", text, re.MULTILINE)) == VARIABLES
    [command] = re.findall(r"^(?:[\d*/,-]+ ){5}(.+)", text, re.MULTILINE)
    assert "%" not in command  # cron would end the command there
    return ["sh", "-c", command], variables


def pasted_task(folder, variables):
    """The panel gives the line to a shell, and only then does `task` load the variables."""
    text = (DEPLOY / "qinglong/README.md").read_text(encoding="utf-8")
    [command] = re.findall(r"^task .+", text, re.MULTILINE)
    assignments = " ".join(f"{name}={value}" for name, value in variables.items())
    program(folder, "task", f'exec env {assignments} "$@"')
    return ["sh", "-c", command], {}


def script(folder, variables):
    # Without site-packages, because the panel has none of ours.
    return [sys.executable, "-S", DEPLOY / "qinglong/hotbrief_trigger.py"], variables


@pytest.fixture(params=[crontab, pasted_task, script])
def trigger(request, tmp_path):
    """Gives the finished process, and the body of each answer that it got."""
    home = tmp_path / "scheduler"
    home.mkdir()
    # The real curl. The last --retry-delay counts.
    program(home, "curl", f'exec "{require("curl")}" "$@" --retry-delay 1')

    def run(service, without=None, token=TRIGGER_TOKEN):
        variables = dict(zip(VARIABLES, (service.url, token), strict=True))
        variables.pop(without, None)
        command, environ = request.param(home, variables)
        environ |= {"HOME": str(home), "PATH": f"{home}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(command, env=environ, capture_output=True, text=True, timeout=120)
        output = done.stdout + "".join(f.read_text("utf-8") for f in home.glob("*.jsonl"))
        return done, [json.loads(line) for line in output.splitlines()]

    return run


def test_a_good_pass_posts_and_exits_zero(world, trigger):
    world.hot_list("青岚市地铁5号线开通")
    done, [answer] = trigger(world.serve())
    assert (done.returncode, done.stderr) == (0, "")
    assert answer["data"]["status"] == "succeeded"
    assert world.telegram.headlines() == ["青岚市地铁5号线开通"]


def test_a_failed_pass_is_retried_twice_and_exits_non_zero(world, trigger):
    world.source("weibo", "weibo", Answer("gone", 404))
    done, answers = trigger(world.serve())
    assert done.returncode == 22
    assert "502" in done.stderr
    assert [answer["data"]["status"] for answer in answers] == ["failed"] * 3
    assert "HTTP 404" in answers[-1]["data"]["error"]


def test_a_missing_variable_or_a_wrong_token_runs_no_pass(world, trigger):
    world.hot_list("青岚市地铁5号线开通")
    service = world.serve()
    for variable in VARIABLES:
        done, answers = trigger(service, without=variable)
        assert done.returncode != 0
        assert variable in done.stderr
        assert answers == []
    done, [answer] = trigger(service, token="not-the-token")
    assert (done.returncode, answer["code"]) == (22, "unauthorized")
    assert world.sites.calls == []
