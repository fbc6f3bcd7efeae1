"""Each shipped trigger, as its scheduler would run it, against `hotbrief serve`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.world.programs import TRIGGER_TOKEN, free_port, require
from tests.world.qinglong import run_task
from tests.world.server import Answer
from tests.world.sites import hot_list

DEPLOY = Path(__file__).parents[2] / "deploy"
VARIABLES = ("HOTBRIEF_URL", "HOTBRIEF_TOKEN")


def program(folder, name, body):
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)


def run_program(command, folder, variables):
    environ = variables | {"HOME": str(folder), "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, env=environ, capture_output=True, text=True, timeout=120)


def crontab(folder, variables):
    text = (DEPLOY / "crontab").read_text(encoding="utf-8")
    assert tuple(re.findall(r"^(\w+)=", text, re.MULTILINE)) == VARIABLES
    [command] = re.findall(r"^(?:[\d*/,-]+ ){5}(.+)", text, re.MULTILINE)
    assert "%" not in command  # cron would end the command there
    return run_program(["sh", "-c", command], folder, variables)


def qinglong_tasks():
    return re.findall(r"(?m)^task .+", (DEPLOY / "qinglong/README.md").read_text("utf-8"))


def pasted_task(folder, variables):
    url, token = variables.values()
    line = qinglong_tasks()[0].replace("http://127.0.0.1:8080", url)
    return run_task(line.replace("the-value-of-server.token", token), folder, variables)


def script(folder, variables):
    return run_task(qinglong_tasks()[1], folder, variables)


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "scheduler"
    folder.mkdir()
    # The real curl. The last --retry-delay counts.
    program(folder, "curl", f'exec "{require("curl")}" "$@" --retry-delay 1')
    return folder


@pytest.fixture(params=[crontab, pasted_task, script])
def trigger(request, home):
    """Gives the finished process, and the body of each answer that it got."""

    def run(service, token=TRIGGER_TOKEN):
        done = request.param(home, dict(zip(VARIABLES, (service.url, token), strict=True)))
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


def test_a_wrong_token_runs_no_pass(world, trigger):
    world.hot_list("青岚市地铁5号线开通")
    done, [answer] = trigger(world.serve(), token="not-the-token")
    assert (done.returncode, answer["code"]) == (22, "unauthorized")
    assert world.sites.calls == []


@pytest.mark.parametrize("scheduler", [crontab, script])
@pytest.mark.parametrize("missing", VARIABLES)
def test_a_missing_variable_is_named_and_nothing_is_called(sites, home, scheduler, missing):
    variables = dict(zip(VARIABLES, (sites.url, TRIGGER_TOKEN), strict=True))
    del variables[missing]
    done = scheduler(home, variables)
    assert done.returncode != 0
    assert missing in done.stderr
    assert (done.stdout, sites.calls) == ("", [])


def test_the_compose_timer_calls_at_once_and_goes_on_after_a_failure(world, home):
    timer = yaml.safe_load((DEPLOY / "compose.yaml").read_text("utf-8"))["services"]["trigger"]
    words = [*timer["entrypoint"], *timer["command"]]
    assert "$" not in "".join(words).replace("$$", "")  # Compose would fill it in
    assert tuple(timer["environment"]) == VARIABLES
    # The second pause ends the loop.
    program(home, "sleep", 'echo "$1" >>~/pauses; [ "$(wc -l <~/pauses)" -lt 2 ] || kill $PPID')
    pages = iter([Answer("gone", 404)] * 3)
    world.source("weibo", "weibo", lambda call: next(pages, hot_list("青岚市地铁5号线开通")))

    variables = dict(zip(VARIABLES, (world.serve().url, TRIGGER_TOKEN), strict=True))
    variables["http_proxy"] = f"http://127.0.0.1:{free_port()}"
    done = run_program([word.replace("$$", "$") for word in words], home, variables)
    statuses = [json.loads(line)["data"]["status"] for line in done.stdout.splitlines()]
    assert statuses == ["failed"] * 3 + ["succeeded"]
    assert (home / "pauses").read_text().split() == ["600", "600"]
    assert world.telegram.headlines() == ["青岚市地铁5号线开通"]
