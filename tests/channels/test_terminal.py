import io

import pytest

from channels.channel import NotSent
from channels.message import Link, Listing, Message
from channels.terminal import Terminal


def printed(message, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="\n")
    terminal = Terminal(stream)
    for part in terminal.render(message):
        terminal.send(part)
    return stream.buffer.getvalue().decode(encoding)


def test_a_post_is_plain_text_with_its_links_spelled_out():
    message = Message(
        headline="a<b & c",
        quote="Now free.",
        quoted_from="Post",
        sources=(Link("Post", "https://a.example/?a=1&b=2"),),
        listings=(Listing("blog"),),
    )
    assert printed(message) == (
        "a<b & c\n“Now free.” — Post\n📎 Post (https://a.example/?a=1&b=2)\n📰 blog\n\n"
    )


def test_text_cannot_drive_the_terminal():
    assert printed(Message(headline="Ti\x1b[2Jdes\r\x07")) == "Ti[2Jdes\n\n"


def test_a_console_without_emoji_still_gets_the_post():
    message = Message(
        headline="地铁开通", language="zh", no_background=True, listings=(Listing("微博", 1),)
    )
    assert printed(message, "gbk") == "地铁开通\n未找到背景资料。\n? 微博 #1\n\n"


def test_a_closed_stream_is_not_sent():
    stream = io.StringIO()
    stream.close()
    with pytest.raises(NotSent):
        Terminal(stream).send("Tides")


def test_a_follow_up_names_what_it_follows():
    message = Message(headline="Line 5 halts", follows="Line 5 opens")
    assert printed(message) == "Line 5 halts\nFollows: Line 5 opens\n\n"
