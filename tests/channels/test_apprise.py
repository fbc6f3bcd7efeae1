import re
from dataclasses import replace

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from channels.apprise import Apprise
from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unusable
from channels.message import Entry, Link, Message, Section
from channels.outline import Span
from channels.text_parts import to_parts
from tests.world.chats import TOKEN, URLS, Chats
from tests.world.messages import DIGEST, FOLLOW_UP, PAPER, POST
from tests.world.programs import free_port
from tests.world.server import HANG_UP, Answer
from tests.world.sites import Sites


@pytest.fixture(autouse=True)
def chats(monkeypatch):
    with Chats(monkeypatch) as server:
        yield server


def channel(service, **changes):
    usual = {"url": URLS.get(service, service), "timeout_seconds": 20, "clock": lambda: 0}
    return Apprise(**usual | changes)


def send(service, message=POST, permit=lambda: True, **changes):
    to = channel(service, **changes)
    for part in to.render(message):
        to.send(part, "", permit)


def failure(service, **details):
    with pytest.raises(SendError) as caught:
        send(service, **details)
    assert TOKEN not in f"{caught.value} {channel(service).address} {channel(service)}"
    return caught.value


@pytest.mark.parametrize("service", ["feishu", "dingtalk", "wecom", "discord"])
def test_a_post_is_plain_text_with_its_links(chats, service):
    send(service)
    assert chats.texts == [
        "青岚市地铁5号线开通\n5号线今晨开通，全长31公里。\n\n为何重要：通勤时间缩短一半。\n"
        f"• 共设22站。\n• 首周免费。\n📎 晨报 ({PAPER.url}) · Wire (https://wire.example/b)\n"
        "🔥 微博 #1 · 百度 #3   #社会"
    ]


def test_a_bare_headline_is_sent(chats):
    send("feishu", Message(headline="Tides"))
    assert chats.texts == ["Tides"]


def test_a_follow_up_names_what_it_follows(chats):
    send("wecom", FOLLOW_UP)
    assert chats.texts[0].startswith("Line 5 halts\nFollows: Line 5 opens\n")


@pytest.mark.parametrize("service", ["feishu", "dingtalk", "wecom", "discord"])
def test_a_long_digest_goes_in_numbered_parts_with_its_entries_whole(chats, service):
    text = '潮水"上涨"🌊' * 30
    entries = tuple(Entry(headline=f"第{n}条", text=text, sources=(PAPER,)) for n in range(40))
    send(
        service,
        replace(DIGEST, sections=(Section("甲", entries[:25]), Section("乙", entries[25:]))),
    )
    count = len(chats.texts)
    assert count > 1
    assert [part.split()[0] for part in chats.texts] == [f"({n + 1}/{count})" for n in range(count)]
    whole = re.escape(f"条\n{text} · 晨报 ({PAPER.url})")
    told = [int(n) for part in chats.texts for n in re.findall(rf"• 第(\d+){whole}", part)]
    assert told == list(range(40))
    assert not any(part.endswith(("甲", "乙")) for part in chats.texts)


@given(st.text("潮a🌊• \n", max_size=300).filter(str.strip), st.integers(20, 100))
def test_any_text_is_split_to_fit_and_none_is_lost(text, limit):
    parts = to_parts([Span(text)], limit, lambda part: len(part.encode()))
    assert max(len(part.encode()) for part in parts) <= limit
    assert re.sub(r"\(\d+/\d+\)|\s", "", "".join(parts)) == re.sub(r"\s", "", text)


@pytest.mark.parametrize("options", ["", "?format=markdown"])
@pytest.mark.parametrize("service", URLS)
def test_scraped_text_mentions_nobody(chats, service, options):
    text = '<at user_id="all">a</at> <at id=all></at> <@all> @所有人 <!channel> @everyone [a](b)'
    link = Link(text, "https://a.example/@everyone/<!here>")
    chats.fault = lambda call: "ok" if service == "slack" else {"code": 0}
    send(URLS[service] + options, Message(headline=text, summary=text, sources=(link,)))
    [call] = chats.calls
    assert "everyone" in str(call.json)
    assert re.findall(r"<at|<!|@|\]\(b|'isAtAll': True|mention", str(call.json)) == []


@pytest.mark.parametrize(
    ("service", "answer", "kind"),
    [
        ("wecom", {"errcode": 93000, "errmsg": f"invalid webhook url {TOKEN}"}, Unusable),
        ("wecom", {"errcode": 45009, "errmsg": "api freq out of limit"}, NotSent),
        ("dingtalk", {"errcode": 310000, "errmsg": "keywords not in content"}, Unusable),
        ("dingtalk", {"errcode": 430102, "errmsg": "unsuitable text"}, Rejected),
        ("dingtalk", "<html>Log in to this network</html>", OutcomeUnknown),
        ("feishu", {"code": 11232, "msg": "frequency limited"}, NotSent),
        ("feishu", {"code": 19021, "msg": "sign match fail"}, Unusable),
        ("feishu", Answer({"code": 9499, "msg": "Bad Request"}, 400), Rejected),
        ("feishu", {"code": 19007, "msg": "Bot Not Enabled"}, Unusable),
        ("feishu", Answer(status=502), OutcomeUnknown),
        ("feishu", HANG_UP, OutcomeUnknown),
        ("slack", Answer("no_service", 404), Unusable),
        ("slack", Answer(status=429), NotSent),
        ("slack", "not ok", OutcomeUnknown),
    ],
)
def test_a_failure_says_whether_it_may_have_arrived(chats, caplog, service, answer, kind):
    chats.fault = answer
    assert type(failure(service)) is kind
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("service", "answer", "seconds"),
    [
        ("dingtalk", {"errcode": 660026, "errmsg": "sending too many messages per minute"}, 60),
        ("dingtalk", {"errcode": 410100, "errmsg": "send too fast"}, 600),
        ("dingtalk", {"errcode": 130101, "errmsg": "send too fast"}, 600),
        ("feishu", Answer({"code": 9499, "msg": "too many request"}, 400), 60),
    ],
)
def test_a_rate_limit_says_how_long_to_wait(chats, service, answer, seconds):
    chats.fault = answer
    error = failure(service)
    assert (type(error), error.retry_after_seconds) == (NotSent, seconds)


def test_a_send_that_reached_one_of_two_rooms_is_not_repeated(chats):
    chats.fault = lambda call: "ok" if len(chats.calls) == 1 else Answer(status=429)
    assert type(failure(f"{URLS['slack']}/%23a/%23b")) is OutcomeUnknown


def test_a_closed_port_is_not_sent(chats):
    chats.url = f"http://127.0.0.1:{free_port()}"
    assert type(failure("wecom")) is NotSent


def test_the_permit_is_asked_again_at_the_request(chats):
    answers = iter([True, False])
    assert (type(failure("wecom", permit=answers.__next__)), chats.calls) == (NotSent, [])


def test_an_answer_that_never_ends_times_out(chats):
    chats.fault = Answer(chats.drip())
    assert type(failure("wecom", timeout_seconds=2)) is OutcomeUnknown


def test_only_the_configured_proxy_is_used(chats, monkeypatch):
    with Sites() as proxy:
        proxy.serve("/qyapi.weixin.qq.com/cgi-bin/webhook/send", {"errcode": 0})
        monkeypatch.setenv("all_proxy", proxy.url)
        send("wecom")
        assert (len(chats.calls), len(proxy.calls)) == (1, 0)
        send("wecom", proxy=proxy.url)
        assert (len(chats.calls), len(proxy.calls)) == (1, 1)


def test_other_users_of_requests_are_not_watched(chats):
    send("wecom", permit=lambda: not chats.calls)
    chats.fault = "hello"
    assert requests.get(chats.url, timeout=20).text == "hello"


def test_a_service_that_does_not_use_http_is_not_pinged(monkeypatch):
    sent = []
    to = channel("mailto://me:password@127.0.0.1?from=a@b.example")
    monkeypatch.setattr("channels.apprise._notify", lambda *arguments: sent.append(arguments))
    to.ping(is_thorough=True)
    assert sent == []
