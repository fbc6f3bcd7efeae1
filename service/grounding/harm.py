"""Deaths, injuries, arrests and the like, with or without a figure.

Doubt counts against the brief. It claims a fate unless a denial stands right beside the word,
while the evidence affirms one only if nothing in the clause puts it in doubt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from service.common.words import any_of
from service.grounding.fates import FATE, FATES, GRAVE, STOP, bears_out
from service.grounding.quantities import Quantity

# These name a fate only beside a count.
_LOOSE = "伤 生命 牺牲 lives bodies hurt seriously critically critical serious slightly".split()
_HURT = {"injured", "gravely injured", "slightly injured", "in hospital"}
# These fates have many wordings, so that a hint in the evidence bears them out.
_HINTS = {"held": "[拘捕抓押]|控制|带走|在逃", "trapped": "[困埋]|滞留|等待"}
_NO = "[无未没零]|不会|否认|n['’]t|" + any_of("no not none nobody neither never without zero")
_IF = "减少|降低|避免|防止|预防|防范|以防|以免|是否|有无|" + any_of(
    "whether if prevent prevents preventing avoid reduce reduces reducing risk risks"
)
# A denial with one of these leaves room for a toll.
_OTHER = "其他|其它|更多|新增|新的|重大|严重|" + any_of("other else further more new serious major")
# All that may stand between a denial and its fate, as in 未收到有人受伤或死亡的报告.
_BETWEEN = (
    "公布|通报|造成|导致|引发|发生|发现|出现|[收接]到|报告|"
    "任何|人员|群众|居民|乘客|[有见致一人被或和及、 ]|"
    + any_of(
        "one any anyone people residents passengers was were is are has have been of or nor"
        " immediate reports reported known confirmed cause caused"
    )
)
_DENIED = re.compile(f"(?:{_NO})(?:{_BETWEEN}|{FATE}(?= ?(?:[或和及、]|n?or )))*$")
_SUPPOSED = re.compile(f"(?:{_NO}|{_IF})(?:{_BETWEEN}|{_OTHER}|{FATE}(?= ?(?:[或和及、]|n?or )))*$")
_OPEN = "未知|不明|不详|不清楚|[未待][公收确]|核实|核查|统计|风险|" + any_of("unknown unclear")
_UNKNOWN = re.compile(
    "(?:人数|总数|数字|情况|报告|目前|正在|进一步|[的暂尚仍还在有待 ]|"
    + any_of("toll count figures numbers is are was were remain remains still")
    + f")*(?:{_OPEN}|not (?:yet )?(?:known|clear|reported))"
)
_DOUBT_BEFORE = re.compile(
    f"{_IF}|没有|[暂尚并均][无未]|未[有见收接发造导致出]|无证据|不会|否认|n['’]t|"
    + any_of("no not none nobody never denied denies")
)
_DOUBT_AFTER = re.compile(f"{_OPEN}|情况")
_REACH = 60


@dataclass(frozen=True)
class _Mention:
    word: str
    clause: str
    denied: bool
    claimed: bool
    certain: bool

    @property
    def fate(self) -> str:
        return FATES[self.word]


def affirmed(evidence: str) -> set[str]:
    """The fates that a plain text leaves in no doubt."""
    return {mention.fate for mention in _mentions(evidence) if mention.certain}


def unsupported_harm(text: str, known: Sequence[Quantity], evidence: str) -> Iterator[str]:
    """多人遇难 out of nothing, or 无人伤亡 against a toll."""
    told = list(_mentions(evidence))
    counted = {fate for fact in known if fact.value for fate in fact.fates}
    certain = counted | {mention.fate for mention in told if mention.certain}
    possible = counted | {mention.fate for mention in told if mention.claimed}
    copied = {mention.clause for mention in told}
    for mention in _mentions(text):
        invents = mention.claimed and not _follows(mention.fate, certain)
        hides = mention.denied and _follows(mention.fate, possible)
        if hint := _HINTS.get(mention.fate):
            is_wrong = invents and not re.search(hint, evidence)
        else:
            is_wrong = mention.fate in GRAVE and (invents or hides)
        if is_wrong and mention.clause not in copied:
            yield mention.word


def _follows(fate: str, known: set[str]) -> bool:
    """A death is a casualty, but casualties need not be deaths."""
    kinds = {"casualties": {"dead", *_HURT}, "injured": _HURT}.get(fate, set())
    return bool(kinds & known) or bears_out(known, [fate])


def _mentions(text: str) -> Iterator[_Mention]:
    for clause in map(str.strip, re.split(f",|{STOP}", text)):
        for word in re.finditer(FATE, clause):
            if word[0] in _LOOSE:
                continue
            before = clause[max(0, word.start() - _REACH) : word.start()]
            after = clause[word.end() : word.end() + _REACH // 2]
            claimed = not (_SUPPOSED.search(before) or _UNKNOWN.match(after))
            certain = claimed and not (_DOUBT_BEFORE.search(before) or _DOUBT_AFTER.search(after))
            yield _Mention(word[0], clause, bool(_DENIED.search(before)), claimed, certain)
