import json
import re
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import pytest

from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unusable
from channels.message import Link, Message
from channels.webhook import Webhook
from tests.world.messages import DIGEST, FOLLOW_UP, PAPER, POST
from tests.world.programs import free_port
from tests.world.server import HANG_UP, Answer
from tests.world.sites import Sites

NOW = 1_900_000_000  # Sun, 17 Mar 2030 17:46:40 GMT
PATH = "/hook/stand-in-token"
KEY = bytes(range(32))
SECRET = f"whsec_{b64encode(KEY).decode()}"
MANUAL = (Path(__file__).parents[2] / "docs/guide/destinations.md").read_text(encoding="utf-8")


@pytest.fixture
def hook(sites):
    return Webhook(url=sites.serve(PATH, ""), secret=SECRET, timeout_seconds=20, clock=lambda: NOW)


def send(hook, message=POST, reply_to="", permit=lambda: True):
    [part] = hook.render(message)
    return hook.send(part, reply_to, permit)


def failure(hook, **details):
    with pytest.raises(SendError) as caught:
        send(hook, **details)
    assert (
        "stand-in-token" not in f"{caught.value} {caught.value.__context__} {hook.address} {hook}"
    )
    return caught.value


def example(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", MANUAL)[1]


def test_the_body_is_the_one_in_the_manual(hook, sites):
    send(hook)
    sent, documented = sites.calls[0].json, json.loads(example("json"))
    shortened = dict.fromkeys(("text", "markdown", "html"), "…")
    assert sent | {"id": documented["id"], "data": sent["data"] | shortened} == documented


def test_a_digest_has_its_sections(hook, sites):
    send(hook, DIGEST)
    body = sites.calls[0].json
    assert (body["type"], body["data"]["is_partial"]) == ("digest", True)
    assert body["data"]["sections"][0]["entries"][1] == {
        "headline": "海堤加固完工",
        "text": "",
        "is_quoted": False,
        "sources": [{"label": "晨报", "url": PAPER.url}],
        "post_url": "",
    }


@pytest.mark.parametrize(("secret", "key"), [(SECRET, KEY), ("plain words", b"plain words")])
def test_the_manuals_receiver_accepts_the_signature(hook, sites, secret, key):
    receiver = {}
    exec(example("python"), receiver)
    send(replace(hook, secret=secret))
    [call] = sites.calls
    assert receiver["is_genuine"](key, call.headers, call.body, NOW)
    assert not receiver["is_genuine"](key, call.headers, call.body + b" ", NOW)


def test_a_message_keeps_its_key_and_a_follow_up_names_it(hook, sites):
    receipt = send(hook)
    send(hook, replace(POST, listings=()))
    send(hook, FOLLOW_UP, receipt.post_id)
    first, again, reply = (
        {call.json["id"], call.headers["webhook-id"], call.headers["Idempotency-Key"]}
        for call in sites.calls
    )
    assert first == again == {receipt.post_id} != reply
    assert sites.calls[2].json["reply_to"] == receipt.post_id


def test_broken_text_and_links_are_left_out(hook, sites):
    send(hook, Message(headline="Ti\ud800des", sources=(Link("A", "javascript:a()"),)))
    data = sites.calls[0].json["data"]
    assert (data["headline"], data["sources"]) == ("Tides", [{"label": "A", "url": ""}])


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Answer(status=301, headers={"Location": "/elsewhere"}), Unusable),
        (Answer(status=401), Unusable),
        (Answer(status=410), Unusable),
        (Answer(status=422), Rejected),
        (Answer(status=429), NotSent),
        (Answer(status=503), NotSent),
        (Answer(status=500), OutcomeUnknown),
        (HANG_UP, OutcomeUnknown),
    ],
)
def test_a_failure_says_whether_it_may_have_arrived(hook, sites, answer, kind):
    sites.serve(PATH, answer)
    assert (type(failure(hook)), len(sites.calls)) == (kind, 1)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("Sun, 17 Mar 2030 17:48:40 GMT", 120), ("-1", 0), ("9" * 30, 86_400), ("?", None)],
)
def test_retry_after_is_honoured(hook, sites, header, seconds):
    sites.serve(PATH, Answer(status=429, headers={"Retry-After": header}))
    assert failure(hook).retry_after_seconds == seconds


def test_a_wait_of_a_month_is_told_as_the_day_that_it_lasts(hook, sites):
    sites.serve(PATH, Answer(status=429, headers={"Retry-After": "2592000"}))
    assert "a day or more; the next try is in a day" in str(failure(hook))


def test_a_closed_port_is_not_sent(hook):
    assert type(failure(replace(hook, url=f"http://127.0.0.1:{free_port()}{PATH}"))) is NotSent


def test_nothing_leaves_without_a_permit(hook, sites):
    assert (type(failure(hook, permit=lambda: False)), sites.calls) == (NotSent, [])


def test_a_receiver_that_never_answers_times_out(hook, sites):
    sites.serve(PATH, lambda call: sites.closing.wait() and HANG_UP)
    assert type(failure(replace(hook, timeout_seconds=2))) is OutcomeUnknown


def test_a_body_that_never_ends_is_not_waited_for(hook, sites):
    sites.serve(PATH, Answer(sites.drip()))
    assert send(hook).post_id == sites.calls[0].json["id"]


def test_only_the_configured_proxy_is_used(hook, sites, monkeypatch):
    with Sites() as proxy:
        proxy.serve(PATH, "")
        monkeypatch.setenv("http_proxy", proxy.url)
        send(hook)
        assert (len(sites.calls), len(proxy.calls)) == (1, 0)
        send(replace(hook, proxy=proxy.url))
        assert (len(sites.calls), len(proxy.calls)) == (1, 1)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ({"errcode": 300001, "errmsg": "bad token"}, "dingtalk"),
        ({"errcode": "310000"}, "dingtalk"),
        ({"errcode": 40008, "errmsg": "invalid message type"}, "wecom"),
        (Answer(iter([b'{"code":', b"19002}"])), "feishu"),
    ],
)
def test_a_group_bots_refusal_behind_a_relay_names_the_kind_to_use(hook, sites, answer, kind):
    error = failure(replace(hook, url=sites.serve("/relay", answer)))
    assert type(error) is Unusable
    assert f'set kind = "{kind}"' in str(error)


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        (PATH, {"code": 200, "msg": "ok"}),
        (PATH, {"code": 1, "msg": "success"}),
        (PATH, {"errcode": None}),
        (PATH, "{" * 5000),
        ("/robot/send", {"errcode": 0}),
    ],
)
def test_another_receivers_code_is_no_refusal(hook, sites, path, answer):
    assert send(replace(hook, url=sites.serve(path, answer))).post_id


def test_a_body_that_breaks_off_does_not_undo_a_2xx(hook, sites):
    sites.serve(PATH, Answer(iter([b"{"]), headers={"Content-Length": 100}))
    assert send(hook).post_id
