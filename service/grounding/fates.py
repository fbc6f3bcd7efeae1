"""What befell the people whom a number counts."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from service.common.words import any_of

_WORDS = {
    "dead": "死 亡 死亡 遇难 身亡 丧生 罹难 丧命 去世 逝世 离世 病逝 牺牲 殉职 不治 遗体 尸体 遇害"
    " 被杀 杀害 人命 生命 无生命体征 dead death deaths die dies died dying kill kills killed"
    " killing fatality fatalities deceased lives bodies perish perished drowned deadly fatal"
    " fatally slain murdered 殒命 丧身 葬身 毙命 致命 夺命 蒙难 殉难 罹祸 离开人世 亡故 身故 过世"
    " 阵亡 无一生还",
    "injured": "伤 受伤 伤者 injured injure injures injuring injury injuries hurt wounded wounding",
    "gravely injured": "重伤 伤势较重 伤势严重 危重 seriously critically critical serious",
    "slightly injured": "轻伤 轻微伤 伤势较轻 slightly",
    "in hospital": "送医 住院 就医 入院 hospitalised hospitalized",
    "casualties": "伤亡 死伤 casualties",
    "missing": "失踪 失联 下落不明 失去联系 联系不上 missing unaccounted disappeared",
    "trapped": "被困 受困 围困 困在 被埋 掩埋 埋压 trapped buried stranded",
    "rescued": "获救 升井 得救 救出 救起 脱险 生还 幸存 rescued survived survivors",
    "moved": "转移 疏散 撤离 撤出 安置 evacuated evacuate evacuation relocated displaced",
    "held": "被捕 逮捕 拘捕 拘留 刑拘 抓获 被抓 被拘 落网 羁押 归案 强制措施 arrest arrests"
    " arrested detained detention custody",
    "infected": "感染 确诊 infected infection infections",
    "poisoned": "中毒 poisoned poisoning",
}
FATES = {word: fate for fate, words in _WORDS.items() for word in words.split()}
_OTHER_SENSES = (
    "死[机守角刑缓磕板锁]|伤[害心感情]|伤势(?!较|严重)|(?<=[流逃消])亡|生命[体危安财周线力科]"
    "|感染力|被捕获|过世[界乒锦纪]"
)
FATE = f"(?!{_OTHER_SENSES}){any_of(list(FATES))}"
_FATE = re.compile(FATE)
_IMPLIED = {
    "gravely injured": {"injured", "in hospital"},
    "slightly injured": {"injured", "in hospital"},
    "injured": {"in hospital"},
}
GRAVE = {
    "dead",
    "injured",
    "gravely injured",
    "slightly injured",
    "casualties",
    "missing",
    "poisoned",
}

# Not the dots of 6.1 and U.S.
STOP = r"[。;!?\n]|(?<!\b[a-z])\.(?!\d)"
# 12人被困，已全部获救 goes on about the same people.
_CLAUSE_END = re.compile(
    rf"{STOP}|、|,(?![^,。\d]{{0,8}}(?:全部|均|抢救无效|不治| all ))"
    rf"|(?<=[^\x00-\x7f]) (?=\d)|{any_of('and but while after when as')}"
)
_LINK = re.compile(
    "(?:人数|人员|总数|者|群众|居民|[的由从在已共达为有了约近逾至到升增上加超过少累计: ]|"
    + any_of(
        "toll count of has have had now is was rose risen rises climbed reached stands at to least"
        " more than over about around nearly some another a total"
    )
    + "){0,16}"
)
_AMONG = "(?:其中|包括|including|among them)"
_ASIDE = re.compile(rf"[^,。.(]{{0,20}}(?:, ?{_AMONG}[^,。.]{{1,50}},|\([^()]{{1,50}}\))")
_PART = re.compile(rf"[^。.;\n]{{0,40}}{_AMONG}有? ?")
_AND = re.compile(r"[^,。.;\n]{0,16}(?:[和及与、]| and )")
_CHANGE = re.compile("[上增升加下降]{0,2}[至到]| to ")
_REACH = 60

Span = tuple[int, int]


def fates_of(text: str, counts: Sequence[Span]) -> list[tuple[str, ...]]:
    """For each count in a plain text, in order. The last of its fates is the outcome."""
    fates = list(_beside(text, counts))
    for at, ((_, end), (start, _)) in enumerate(pairwise(counts)):
        if _PART.fullmatch(text, end, start):  # 5人死亡，其中2名儿童
            fates[at + 1] = fates[at + 1] or fates[at]
        elif _CHANGE.fullmatch(text, end, start):  # 死亡人数由12人升至18人
            fates[at] = fates[at + 1] = fates[at + 1] or fates[at]
        elif _AND.fullmatch(text, end, start):  # 3名成人和2名儿童死亡
            fates[at] = fates[at] or fates[at + 1]
    return fates


def bears_out(known: Collection[str], claimed: Sequence[str]) -> bool:
    """Whether people with the known fates may be said to have met the claimed ones."""
    allowed = set(known).union(*(_IMPLIED.get(fate, ()) for fate in known))
    return ({"dead"} if "dead" in claimed else set(claimed[-1:])) <= allowed


def _beside(text: str, counts: Sequence[Span]) -> Iterator[tuple[str, ...]]:
    free = 0  # Words before this belong to an earlier count.
    for (start, end), (limit, _) in pairwise([*counts, (len(text), 0)]):
        before = _CLAUSE_END.split(text[max(free, start - _REACH) : start])[-1]
        lead = [*_FATE.finditer(before)][-1:]
        leading = tuple(FATES[word[0]] for word in lead)
        bound = bool(lead and _LINK.fullmatch(before, lead[0].end()))
        after, free = _following(text, end, limit)
        if bound and free == limit < len(text):
            # In 死亡3人受伤5人 each word comes before its number.
            after, free = (), end
        elif not after and not bound and (aside := _ASIDE.match(text, end)):
            after, _ = _following(text, aside.end(), len(text))
        yield leading + after if bound or not after else after


def _following(text: str, start: int, limit: int) -> tuple[tuple[str, ...], int]:
    """The fates named in the rest of the clause, and where that ends."""
    end = min(limit, start + _REACH)
    if stop := _CLAUSE_END.search(text, start, end):
        end = stop.start()
    fates = [FATES[word[0]] for word in _FATE.finditer(text, start, end)]
    # "Seriously injured" is one fate.
    vaguer = {implied for fate in fates for implied in _IMPLIED.get(fate, ())}
    return tuple(fate for fate in fates if fate not in vaguer), end
