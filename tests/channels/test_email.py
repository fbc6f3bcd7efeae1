from dataclasses import replace

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unusable
from channels.email import Email
from channels.html import to_page
from channels.message import Message
from tests.world.mail import PASSWORD, USERNAME, MailServer, drip, hang_up, trust_the_authority
from tests.world.messages import DIGEST, FOLLOW_UP, PAPER, POST
from tests.world.programs import free_port


@pytest.fixture(autouse=True)
def _trusting(monkeypatch, tmp_path):
    trust_the_authority(monkeypatch, tmp_path)


@pytest.fixture
def server():
    with MailServer() as server:
        yield server


def send(server, message=POST, reply_to="", permit=lambda: True, **changes):
    usual = {"sender": f"热点 <{USERNAME}>", "timeout_seconds": 20, "clock": lambda: 1_900_000_000}
    channel = Email(**server.settings | usual | changes)
    [part] = channel.render(message)
    return channel.send(part, reply_to, permit)


def failure(server, **changes):
    with pytest.raises(SendError) as caught:
        send(server, **changes)
    assert PASSWORD not in str(caught.value)
    return type(caught.value), str(caught.value)


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
def test_a_letter_is_html_and_plain_text(security):
    with MailServer(security) as server:
        send(server, DIGEST, to=("a@reader.example", "b@reader.example"))
    [envelope], [letter] = server.envelopes, server.letters
    assert envelope.mail_from == USERNAME
    assert envelope.rcpt_tos == ["a@reader.example", "b@reader.example"]
    assert envelope.content.isascii()
    assert (letter["Subject"], letter["From"]) == (DIGEST.headline, f"热点 <{USERNAME}>")
    assert letter["To"] == "a@reader.example, b@reader.example"
    assert letter["Date"].datetime.timestamp() == 1_900_000_000
    assert letter.get_content_type() == "multipart/alternative"
    assert f"晨报 ({PAPER.url})" in letter.get_body(["plain"]).get_content()
    assert letter.get_body(["html"]).get_content().splitlines() == to_page(DIGEST).splitlines()


def test_a_message_keeps_its_id_and_a_follow_up_joins_its_thread(server):
    receipt = send(server)
    send(server, replace(POST, listings=()))
    send(server, FOLLOW_UP, receipt.post_id)
    first, again, reply = server.letters
    assert first["Message-ID"].strip() == again["Message-ID"].strip() == receipt.post_id
    assert reply["Message-ID"].strip() != receipt.post_id
    assert reply["In-Reply-To"].strip() == reply["References"].strip() == receipt.post_id
    assert "Follows: Line 5 opens" in reply.get_body(["plain"]).get_content()


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text())
@example("Tides\r\nBcc: other@reader.example")
@example("=?utf-8?q?Tides=0D=0ABcc:_other@reader.example?=")
@example("Tides\u2028Bcc: other@reader.example\ud800\n.\n")
@example("潮" * 3000)
@example("a" * 3000)
def test_a_headline_stays_in_the_subject(server, headline):
    send(server, Message(headline=headline))
    letter = server.letters[-1]
    assert sorted(letter) == [
        *("Auto-Submitted", "Content-Type", "Date", "From"),
        *("MIME-Version", "Message-ID", "Subject", "To"),
    ]
    assert "\n" not in letter["Subject"]
    assert max(map(len, server.envelopes[-1].content.splitlines())) <= 998


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_certificate_must_be_trusted_and_name_the_host(security, monkeypatch):
    with MailServer(security, name="other.example") as misnamed, MailServer(security) as unknown:
        failures = [failure(misnamed)]
        monkeypatch.delenv("SSL_CERT_FILE")
        failures.append(failure(unknown))
    assert [(kind, "certificate" in said) for kind, said in failures] == [(Unusable, True)] * 2
    assert misnamed.letters == unknown.letters == []


def test_a_server_without_starttls_gets_nothing():
    with MailServer("none") as server:
        kind, said = failure(server, security="starttls")
    assert (kind, "`security`" in said, server.letters) == (Unusable, True, [])


@pytest.mark.parametrize(
    ("changes", "kind", "fix"),
    [
        ({"password": "mistyped"}, Unusable, "`password`"),
        ({"username": "", "password": ""}, Unusable, "the login"),
        ({"to": ("me@reader.example", "nobody@reader.example")}, Unusable, "nobody@reader.example"),
        ({"security": "tls"}, NotSent, "`security`"),
        ({"permit": lambda: False}, NotSent, "the pass ended"),
    ],
)
def test_a_letter_that_cannot_go_names_the_fix(server, changes, kind, fix):
    failed, said = failure(server, **changes)
    assert (failed, fix in said, server.letters) == (kind, True, [])


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
@pytest.mark.parametrize(
    ("last_words", "kind", "words"),
    [
        ("535 Login fail. Account is abnormal", Unusable, "授权码"),
        (f"550 {PASSWORD} is locked\r\n421 Closing", Unusable, "`password`"),
        ("454 Try later", NotSent, "454"),
    ],
)
def test_a_login_that_is_refused_with_a_hang_up_is_still_refused(security, last_words, kind, words):
    with MailServer(security) as server:
        server.last_words = last_words
        failed, said = failure(server, password="mistyped")
    assert (failed, words in said, "`host`" in said) == (kind, True, False)


def test_a_closed_port_is_not_sent(server):
    assert failure(server, port=free_port())[0] is NotSent


@pytest.mark.parametrize(
    ("verb", "reply", "kind"),
    [
        ("MAIL", "451 Try later", NotSent),
        ("MAIL", f"553 Not yours, {PASSWORD}", Unusable),
        ("MAIL", hang_up, NotSent),
        ("DATA", "452 No room", NotSent),
        ("DATA", "554 Looks like spam", Rejected),
        ("DATA", "what?", OutcomeUnknown),
        ("DATA", hang_up, OutcomeUnknown),
    ],
)
def test_a_failure_says_whether_the_letter_may_have_arrived(server, verb, reply, kind):
    server.replies[verb] = reply
    assert failure(server)[0] is kind


@pytest.mark.parametrize(("verb", "kind"), [("MAIL", NotSent), ("DATA", OutcomeUnknown)])
def test_a_reply_that_never_ends_times_out(server, verb, kind):
    server.replies[verb] = drip
    failed, said = failure(server, timeout_seconds=2)
    assert (failed, "timed out" in said) == (kind, True)
