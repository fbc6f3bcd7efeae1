"""What a text passes on as a rumour, or reports only to refute."""

import re

from service.common.words import any_of
from service.grounding.fates import STOP

_HEARSAY = "网传|传言|传闻|谣传|谣言|据传|造谣|辟谣(?![称:,])|" + any_of(
    "rumor rumors rumored rumour rumours rumoured falsely debunked"
)
_REFUTED = "不实|不属实|[系是为属]谣[言传]|假消息|(?:is|are|was|were) (?:false|untrue|a hoax)"
_CORRECTION = (
    "记者|实际|实为|事实上|经[核查调]|但|,(?=[^,]{0,8}(?:官方|警方|通报|回应|辟谣|证实))|"
    + any_of("but actually however")
)
_MENTIONED = "流传|谣|否认|澄清|编造|虚假|说法|" + any_of("denied denies false claim claims")
_RUMOUR = re.compile(rf"(?:{_HEARSAY})(?:(?!{STOP}|{_CORRECTION}|{_REFUTED}|】).){{0,80}}")
# The refuted clause, or the question before it, as in 30人死亡？官方辟谣.
_FALSEHOOD = re.compile(
    rf"(?:(?!{STOP})[^,]|,(?=\d{{3}})){{0,80}}"
    rf"(?:{_REFUTED}|\?[^,。\n]{{0,8}}(?:辟谣|{_REFUTED}))"
)


def tells_of_a_rumour(text: str) -> bool:
    return re.search(f"{_HEARSAY}|{_REFUTED}|{_MENTIONED}", text) is not None


def without_rumours(text: str) -> str:
    """Of a plain text."""
    found = [*_RUMOUR.finditer(text), *_FALSEHOOD.finditer(text)]
    gone = {at for match in found for at in range(*match.span())}
    return "".join(";" if at in gone else char for at, char in enumerate(text))
