"""What Feishu, WeCom and DingTalk mean by the codes in their answers. No code is in two senses."""

import json
import re
from typing import Any

from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unexplained, Unusable
from channels.outline import one_line

_BUSY = {-1, 11232, 45009, 660026}
# Feishu's 9499 is both a rate limit and a bad request, so only its words tell.
_BUSY_WORDS = re.compile("too many request", re.IGNORECASE)
_BUSY_SECONDS = 60
_BLOCKED = {130101, 410100}
_BLOCKED_SECONDS = 600
_ALSO_A_WRONG_TOKEN = 660026
_NO_BOT = {19001, 19007, 93000, 300001, 300005, 400013, 400101, 400102, 400106}
_NOT_UNDERSTOOD = {19002, 40008, 40035, 43004, 400105}
_GUARDED = {19021, 19022, 19024, 310000}
_TOO_LONG_OR_CENSORED = {9499, 40058, 460101, 430101, 430102, 430103, 430104}
# WeCom's ending differs each time, and holds the caller's address.
_HINT = re.compile(r"(?s),? *(?:hint:|from ip:).*")


def bot_refusal(whom: str, status: int, body: bytes, url: str) -> SendError | None:
    """None for the code 0, and where the status says more than the body."""
    if status not in (200, 400):
        return None
    code, words = read_answer(body)
    if code is None and status == 200:
        return OutcomeUnknown("the answer from {whom} cannot be read", whom=whom)
    if not code:
        return None
    for secret in re.findall(r"[\w-]{8,}", url.partition("://")[2]):
        words = words.replace(secret, "***")
    words = _HINT.sub("", words)
    return _meaning(code, words, whom=whom, words=one_line(f"{code} {words}")[:190])


def read_answer(body: bytes) -> tuple[int | None, str]:
    """Its code, if it has one, and its words."""
    try:
        answer = json.loads(body)
        code = int(str(answer.get("errcode", answer.get("code"))))
    except (ValueError, AttributeError, RecursionError):
        return None, ""
    return code, str(answer.get("errmsg") or answer.get("msg") or "")


def _meaning(code: int, text: str, /, **said: Any) -> SendError:
    template = "{whom} says {words}"
    if code == _ALSO_A_WRONG_TOKEN:
        return NotSent(template, _BUSY_SECONDS, fix="if it lasts, check `url`", **said)
    if code in _BLOCKED | _BUSY or _BUSY_WORDS.search(text):
        return NotSent(template, _BLOCKED_SECONDS if code in _BLOCKED else _BUSY_SECONDS, **said)
    if code in _NO_BOT:
        fix = "check `url`, and that the bot is enabled and in its group"
        return Unusable(template, fix=fix, **said)
    if code in _NOT_UNDERSTOOD:
        return Unusable(template, fix="check that `url` leads to a bot of this `kind`", **said)
    if code in _GUARDED:
        return _guarded(template, text, **said)
    return (Rejected if code in _TOO_LONG_OR_CENSORED else Unexplained)(template, **said)


def _guarded(template: str, text: str, /, **said: Any) -> Unusable:
    """DingTalk has one code for all three guards, so the words tell which."""
    if re.search("key ?word|关键[词字]", text, re.IGNORECASE):
        fix = (
            "in the bot's security settings, replace the keyword with a signature or an IP address"
        )
    elif re.search("sign|timestamp|签名|加签|时间戳", text, re.IGNORECASE):
        fix = "copy `secret` from the bot's security settings, and check this machine's clock"
    elif re.search(r"\bip\b|白名单", text, re.IGNORECASE | re.ASCII):
        fix = "allow this machine's IP address in the bot's security settings"
    else:
        fix = "check the bot's security settings"
    return Unusable(template, fix=fix, **said)
