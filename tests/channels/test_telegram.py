import dataclasses
import json
import socket
import traceback

import pytest

from channels.bot_api import BotApi
from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unusable
from channels.message import Link, Message
from channels.telegram import Telegram
from tests.world.programs import free_port
from tests.world.server import HANG_UP, Answer
from tests.world.telegram import CHANNEL, FORUM, TOKEN, TOPIC, refusal

BAD_MARKUP = refusal(400, "Bad Request: can't parse entities: Unsupported start tag")


@pytest.fixture
def bot(telegram):
    api = BotApi(token=TOKEN, api_url=telegram.url, timeout_seconds=20)
    return Telegram(api=api, chat=CHANNEL, seconds_between_posts=0)


def replace(bot, **changes):
    own = {name: changes.pop(name) for name in ("chat", "topic") if name in changes}
    return dataclasses.replace(bot, api=dataclasses.replace(bot.api, **changes), **own)


def failure(bot):
    with pytest.raises(SendError) as caught:
        bot.send("<b>Tides</b>")
    return caught.value


def test_each_send_is_one_call_and_gives_the_posts_id(bot, telegram):
    assert [bot.send("<b>Tides</b>").post_id for _ in range(3)] == ["1", "2", "3"]
    assert len(telegram.calls) == 3
    assert telegram.posts[0].text == "Tides"
    assert json.loads(telegram.posts[0].form["link_preview_options"]) == {"is_disabled": True}


def test_a_post_goes_to_its_forum_topic(bot, telegram):
    replace(bot, chat=FORUM, topic=TOPIC).send("Tides")
    assert telegram.posts_in(FORUM)[0].form["message_thread_id"] == str(TOPIC)


def test_a_post_to_the_general_topic_names_no_thread(bot, telegram):
    replace(bot, chat=FORUM, topic=1).send("Tides")
    assert telegram.headlines(FORUM) == ["Tides"]


@pytest.mark.parametrize(
    ("description", "fix"),
    [
        ("CHAT_RESTRICTED", "restricted"),
        ("CHAT_ADMIN_REQUIRED", "administrator"),
        ("CHAT_SEND_PLAIN_FORBIDDEN", "administrator"),
        ("PEER_ID_INVALID", "`chat`"),
        ("FROZEN_METHOD_INVALID", "@BotFather"),
        ("have no write access to the chat", "administrator"),
    ],
)
def test_a_refusal_that_bars_the_whole_chat_names_the_fix(bot, telegram, description, fix):
    telegram.barred[CHANNEL] = description
    error = failure(bot)
    assert isinstance(error, Unusable)
    assert fix in str(error).rpartition(": ")[2]


@pytest.mark.parametrize("fault", [BAD_MARKUP, refusal(400, "Bad Request: ENTITIES_TOO_LONG")])
def test_refused_markup_is_sent_as_plain_text(bot, telegram, fault):
    telegram.faults = [fault]
    [part] = bot.render(Message(headline="a<b & c", sources=(Link("Post", "https://a.example/"),)))
    bot.send(part)
    [post] = telegram.posts
    assert post.text == "a<b & c\n📎 Post (https://a.example/)"
    assert "parse_mode" not in post.form


def test_plain_text_is_the_last_resort(bot, telegram):
    telegram.faults = [BAD_MARKUP] * 3
    assert isinstance(failure(bot), Rejected)
    assert len(telegram.calls) == 2


@pytest.mark.parametrize(
    ("change", "fix"),
    [
        ({"token": "1:wrong-token"}, "`telegram.token`"),
        ({"chat": "@nobody"}, "`chat`"),
        ({"chat": FORUM, "topic": TOPIC + 1}, "`topic`"),
    ],
)
def test_a_wrong_setting_is_named(bot, change, fix):
    error = failure(replace(bot, **change))
    assert isinstance(error, NotSent)
    assert fix in str(error)


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (refusal(403, "Forbidden: bot was blocked by the user"), NotSent, "blocked"),
        (refusal(400, "Bad Request: need administrator rights"), NotSent, "administrator"),
        (refusal(400, "Bad Request: upgraded", migrate_to_chat_id=-1007), NotSent, "-1007"),
        (refusal(429, "Too Many Requests"), NotSent, "rate-limiting"),
        (Answer("<h1>Slow down</h1>", 429), NotSent, "rate-limiting"),
        (Answer("", 301, {"Location": "/elsewhere"}), NotSent, "api_url"),
        (Answer("<h1>Who are you?</h1>", 407), NotSent, "proxy"),
        (refusal(400, "Bad Request: message is too long"), Rejected, "too long"),
        (refusal(500, "Internal Server Error"), OutcomeUnknown, "Internal"),
        (Answer("<h1>Bad Gateway</h1>", 502), OutcomeUnknown, "502"),
        (Answer("<h1>Welcome</h1>"), OutcomeUnknown, "no clear answer"),
        (Answer({"ok": True}), OutcomeUnknown, "no clear answer"),
        (HANG_UP, OutcomeUnknown, "no clear answer"),
    ],
)
def test_an_error_says_whether_sending_again_is_safe(bot, telegram, answer, kind, words):
    telegram.faults = [answer]
    error = failure(bot)
    assert isinstance(error, kind)
    assert words in str(error)
    assert getattr(error, "retry_after_seconds", None) is None
    assert len(telegram.calls) == 1


@pytest.mark.parametrize("as_timedelta", ["0", "1"])
def test_a_flood_wait_is_passed_on(bot, telegram, monkeypatch, as_timedelta):
    monkeypatch.setenv("PTB_TIMEDELTA", as_timedelta)
    telegram.faults = [refusal(429, "Too Many Requests", retry_after=35)]
    assert failure(bot).retry_after_seconds == 35


def test_a_wait_of_a_month_is_told_as_the_day_that_it_lasts(bot, telegram):
    telegram.faults = [refusal(429, "Too Many Requests", retry_after=30 * 86_400)]
    error = failure(bot)
    assert str(error) == "Telegram asks to wait a day or more; the next try is in a day"
    assert (error.code, error.retry_after_seconds) == ("rate_limited", 86_400)


def test_a_gateways_page_is_raised_and_not_logged(bot, telegram, caplog):
    telegram.intercept = Answer("<h1>Bad Gateway</h1>", 502)
    assert "502" in str(failure(bot))
    with pytest.raises(SendError):
        bot.ping(is_thorough=False)
    assert caplog.text == ""


def test_an_endless_answer_is_an_unknown_outcome(bot, telegram):
    telegram.faults = [Answer(telegram.drip())]
    assert isinstance(failure(replace(bot, timeout_seconds=2)), OutcomeUnknown)
    assert len(telegram.calls) == 1


def test_a_refused_connection_is_not_sent(bot):
    assert isinstance(failure(replace(bot, api_url=f"http://127.0.0.1:{free_port()}")), NotSent)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_never_opens_a_tunnel_is_not_sent(bot, scheme):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        stuck = replace(bot, api_url=f"https://{address}", proxy=f"{scheme}://{address}")
        assert isinstance(failure(replace(stuck, timeout_seconds=0.3)), NotSent)


def test_only_the_configured_proxy_is_used(bot, telegram, monkeypatch):
    nowhere = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setenv("HTTP_PROXY", nowhere)
    assert bot.send("direct").post_id == "1"
    assert replace(bot, api_url=nowhere, proxy=telegram.url).send("by proxy").post_id == "2"


def test_an_unclear_answer_through_a_proxy_is_still_unknown(bot, telegram):
    telegram.faults = [HANG_UP]
    assert isinstance(failure(replace(bot, proxy=telegram.url)), OutcomeUnknown)


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 429, 502])
def test_no_error_repeats_the_token(bot, telegram, status):
    telegram.faults = [lambda call: Answer(f"<p>Cannot serve {call.target}</p>", status)]
    shown = "".join(traceback.format_exception(failure(bot))) + repr(bot)
    assert TOKEN.partition(":")[2].lower() not in shown.lower()


def test_a_permit_that_is_withdrawn_stops_the_call_at_the_last_moment(bot, telegram):
    with pytest.raises(NotSent):
        bot.send("Tides", permit=lambda: False)
    assert telegram.posts == []
