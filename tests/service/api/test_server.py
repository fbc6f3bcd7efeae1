import json
import subprocess
import threading
import time

import pytest

from tests.world.programs import eventually
from tests.world.server import Answer
from tests.world.sites import hot_list

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"


def test_serve_needs_a_token(world):
    del world.settings["server"]["token"]
    result = world.cli("serve")
    assert result.returncode == 2
    assert "server.token" in result.stderr


def test_a_port_in_use_is_a_plain_error(world):
    world.settings["server"]["port"] = int(world.sites.url.rpartition(":")[2])
    result = world.cli("serve")
    assert result.returncode == 1
    assert "server.port" in result.stderr


def test_the_body_limit_is_one_megabyte(world):
    world.hot_list(METRO)
    service, file = world.serve(), world.folder / "body"
    for size, expected in ((2**20, 200), (2**20 + 1, 413), (2**21, 413)):
        file.write_text("{}".ljust(size))
        status, body = service.curl("--data-binary", f"@{file}")
        assert status == json.loads(body).get("status", 200) == expected


@pytest.mark.parametrize("mode", ["blocking", "streaming"])
def test_a_pass_survives_its_caller_hanging_up(world, mode):
    release = threading.Event()
    world.source("weibo", "weibo", lambda call: release.wait(30) and hot_list(METRO))
    service = world.serve()
    caller = subprocess.Popen(service.curl_command("-d", json.dumps({"response_mode": mode})))
    eventually(lambda: world.sites.calls)
    caller.kill()
    caller.wait()
    assert service.curl()[0] == 429
    release.set()
    assert eventually(world.telegram.headlines) == [METRO]


def test_sigterm_lets_the_send_in_hand_finish(world):
    def terminate(call):
        service.process.terminate()
        time.sleep(1)
        return world.telegram.handle(call)

    world.hot_list(METRO, QUAKE)
    world.telegram.faults = [terminate]
    service = world.serve()
    assert service.trigger()["outputs"]["posted"] == 1
    assert service.process.wait(30) == 0
    assert world.serve().trigger()["status"] == "succeeded"
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_sigterm_does_not_wait_for_a_slow_model(world):
    world.models.fault = lambda call: service.process.terminate() or Answer(world.models.drip())
    world.hot_list(METRO)
    service = world.serve()
    assert "signal" in service.trigger()["error"]
    assert service.process.wait(30) == 0
    world.models.fault = None
    assert world.cli("run").returncode == 0
    assert world.telegram.headlines() == [METRO]
