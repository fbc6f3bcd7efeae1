"""What befell the people whom a number counts."""

import re
from collections.abc import Iterator, Sequence

from service.grounding._text import any_of

_WORDS = {
    "dead": "死亡 遇难 身亡 丧生 罹难 丧命 死者 致死 死于 去世 逝世 离世 病逝 牺牲 殉职 溺亡 不治"
    " 遗体 尸体 遇害 无生命体征 dead death deaths die dies died dying kill kills killed killing"
    " fatal fatality fatalities lives bodies perished drowned",
    "injured": "受伤 伤者 伤员 负伤 烧伤 砸伤 擦伤 injured injure injures injuring injury injuries"
    " hurt wounded wounding",
    "gravely injured": "重伤 伤势较重 伤势严重 危重 seriously critically critical",
    "slightly injured": "轻伤 轻微伤 伤势较轻 slightly",
    "in hospital": "送医 住院 就医 入院 hospitalised hospitalized",
    "casualties": "伤亡 死伤 casualties",
    "missing": "失踪 失联 下落不明 失去联系 missing unaccounted",
    "trapped": "被困 受困 被埋 trapped buried",
    "rescued": "获救 救出 救起 脱险 生还 幸存 rescued saved survived survivors",
    "moved": "转移 疏散 撤离 撤出 安置 evacuated evacuate evacuation relocated displaced",
    "held": "被捕 逮捕 拘留 刑拘 抓获 被拘 落网 arrested detained",
    "infected": "感染 确诊 infected",
}
_FATES = {word: fate for fate, words in _WORDS.items() for word in words.split()}
# As in the headline form 3死2伤.
FATE = rf"{any_of(list(_FATES))}|(?<=[\d一二两三四五六七八九十人])[死亡伤]"
_FATES |= {"死": "dead", "亡": "dead", "伤": "injured"}
_FATE = re.compile(FATE)
_IMPLIED = {
    "gravely injured": {"injured", "in hospital"},
    "slightly injured": {"injured", "in hospital"},
    "injured": {"in hospital"},
}
# "12人被困，已全部获救" goes on about the same people.
_CLAUSE_END = re.compile(
    r"[。;!?\n、]|\.(?!\d)|,(?![^,。\d]{0,8}(?:全部|均|抢救无效|不治| all ))"
    rf"|(?<=[^\x00-\x7f]) (?=\d)|{any_of('and but while after when as')}"
)
_LINK = re.compile(
    "(?:人数|人员|总数|者|群众|居民|[的已共达为有了约近逾至到升增上加超过少累计: ]|"
    + any_of(
        "toll count of has have had now is was rose risen rises climbed reached stands at to least"
        " more than over about around nearly some another a total"
    )
    + "){0,16}"
)
_DENIED = re.compile(
    r"[无未没零]|不会|否认|避免|防止|是否|" + any_of("no not none nobody without zero whether")
)
_OPEN = re.compile(r"未知|不明|不详|不清楚|[未待]公布|核实|" + any_of("unknown unclear not"))
_REACH = 60


def fates_of(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[str, ...]]:
    """For each count in a plain text, in order. The last of its fates is the outcome."""
    free = 0  # Words before this belong to an earlier count.
    for (start, end), (limit, _) in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
        before = _CLAUSE_END.split(text[max(free, start - _REACH) : start])[-1]
        reach = min(limit, end + _REACH)
        stop = _CLAUSE_END.search(text, end, reach)
        after = _named(text, end, stop.start() if stop else reach)
        lead = [*_FATE.finditer(before)][-1:]
        leading = tuple(_FATES[word[0]] for word in lead)
        bound = bool(lead and _LINK.fullmatch(before, lead[0].end()))
        if bound and not stop and limit < len(text):
            # In 死亡3人受伤5人 each word comes before its number.
            free = end
            yield leading
        else:
            free = stop.start() if stop else reach
            yield leading + after if bound or not after else after


def bears_out(known: Sequence[str], claimed: Sequence[str]) -> bool:
    """Whether people with the known fates may be said to have met the claimed ones."""
    allowed = set(known).union(*(_IMPLIED.get(fate, ()) for fate in known))
    needed = {"dead"} if "dead" in claimed else set(claimed[-1:])
    return needed <= allowed


def stated(text: str) -> dict[str, str]:
    """The fates that a plain text affirms, counted or not, each with its word."""
    return {
        _FATES[word[0]]: word[0]
        for clause in re.split(r"[,。;!?\n]|\.(?!\d)", text)
        for word in _FATE.finditer(clause)
        if not _DENIED.search(clause, max(0, word.start() - _REACH), word.start())
        and not _OPEN.search(clause, word.end(), word.end() + _REACH // 3)
    }


def _named(text: str, start: int, end: int) -> tuple[str, ...]:
    fates = [_FATES[word[0]] for word in _FATE.finditer(text, start, end)]
    # "Seriously injured" is one fate.
    graded = any(fate.endswith(" injured") for fate in fates)
    return tuple(fate for fate in fates if not (graded and fate in ("injured", "in hospital")))
