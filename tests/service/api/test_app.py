import json
import threading
import uuid

import pytest

from tests.world.programs import TRIGGER_TOKEN
from tests.world.server import Answer
from tests.world.sites import hot_list

METRO = "青岚市地铁5号线开通"
RUN = "/v1/workflows/run"
STAGES = ["scrape", "novelty", "merge", "select", "enrich", "write", "deliver", "digest", "alert"]


def client_for(world):
    client = world.app().test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {TRIGGER_TOKEN}"
    return client


@pytest.fixture
def client(world):
    world.hot_list(METRO)
    return client_for(world)


def test_a_blocking_answer_has_difys_shape(client):
    body = client.post(RUN, json={"inputs": {"topic": "x"}, "user": "cron", "files": []}).json
    data = body["data"]
    assert body["workflow_run_id"] == data["id"]
    assert {key: type(data[key]) for key in data} == {
        **dict.fromkeys(("id", "workflow_id", "status"), str),
        **dict.fromkeys(("total_tokens", "total_steps", "exceptions_count"), int),
        **dict.fromkeys(("created_at", "finished_at"), int),
        **{"outputs": dict, "error": type(None), "elapsed_time": float},
    }
    assert [data["outputs"][count] for count in ("scraped", "new", "posted")] == [1, 1, 1]


def test_an_empty_body_runs_a_pass(client):
    assert client.post(RUN).json["data"]["status"] == "succeeded"


def test_a_pass_can_be_looked_up_after_a_restart(world, client):
    data = client.post(RUN, json={"inputs": {"sources": "weibo"}}).json["data"]
    found = client_for(world).get(f"{RUN}/{data['id']}").json
    assert found == data | {"inputs": '{"sources": "weibo"}'}


@pytest.mark.parametrize("flag", [True, "true"])
def test_inputs_can_ask_for_a_dry_run(world, client, flag):
    data = client.post(RUN, json={"inputs": {"dry_run": flag}}).json["data"]
    assert (data["outputs"]["dry_run"], world.telegram.calls) == (True, [])
    assert client.get(f"{RUN}/{data['id']}").json["status"] == "succeeded"


def test_a_failed_pass_is_200_unless_strict(world, client):
    world.source("weibo", "weibo", Answer(status=404))
    answers = [client.post(RUN + query) for query in ("", "?strict=true")]
    assert [answer.status_code for answer in answers] == [200, 502]
    assert {answer.json["data"]["status"] for answer in answers} == {"failed"}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Bearer é", TRIGGER_TOKEN])
def test_a_wrong_token_is_401(world, client, header):
    for method, path in (("POST", RUN), ("GET", f"{RUN}/{uuid.uuid4()}")):
        answer = client.open(path, method=method, headers={"Authorization": header})
        assert (answer.status_code, answer.json["code"]) == (401, "unauthorized")
    assert world.sites.calls == []
    assert client.get("/healthz", headers={"Authorization": header}).status_code == 200


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("{", "body"),
        ("[]", "body"),
        ("[" * 100_000, "body"),
        ('{"inputs": []}', "inputs"),
        ('{"response_mode": "fast"}', "response_mode"),
        ('{"inputs": {"dry_run": "perhaps"}}', "dry_run"),
        ('{"dry_run": true}', "inside `inputs`"),
        ('{"inputs": {"dryrun": true}}', "`dry_run`"),
        ('{"inputs": {"sources": ["weebo"]}}', "`weibo`"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_request_is_400_and_names_the_fault(world, client, body, named):
    answer = client.post(RUN, data=body)
    assert (answer.status_code, answer.json["status"]) == (400, 400)
    assert answer.json["code"] == "invalid_param"
    assert named in answer.json["message"]
    assert world.sites.calls == []


@pytest.mark.parametrize("pass_id", ["nonsense", uuid.UUID(int=1)])
def test_an_unknown_pass_is_404(client, pass_id):
    assert client.get(f"{RUN}/{pass_id}").json["code"] == "not_found"


@pytest.mark.usefixtures("on_each_store")
def test_a_stream_has_pings_and_a_node_per_stage_and_refuses_other_calls(world, monkeypatch):
    monkeypatch.setattr("service.api.dify.PING_SECONDS", 0.01)
    release = threading.Event()
    world.source("weibo", "weibo", lambda call: release.wait(30) and hot_list(METRO))
    client, replica = client_for(world), client_for(world)
    answer = client.post(RUN, json={"response_mode": "streaming"})
    assert answer.mimetype == "text/event-stream"
    events = []
    for chunk in answer.iter_encoded():
        if chunk != b"event: ping\n\n":
            events.append(json.loads(chunk.removeprefix(b"data: ")))
        elif not release.is_set():
            assert {c.post(RUN).json["code"] for c in (client, replica)} == {"too_many_requests"}
            assert client.get(f"{RUN}/{events[0]['workflow_run_id']}").json["status"] == "running"
            release.set()
    assert release.is_set()
    nodes = [(name, stage) for stage in STAGES for name in ("node_started", "node_finished")]
    assert [(event["event"], event["data"].get("node_id")) for event in events] == [
        ("workflow_started", None),
        *nodes,
        ("workflow_finished", None),
    ]
    assert events[-1]["data"]["outputs"]["posted"] == 1
