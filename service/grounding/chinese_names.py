"""Finds names in Chinese text. jieba's tags need doubting: they make 余震 a person."""

import re
from collections.abc import Iterator
from itertools import accumulate, permutations

from service.common.titles import HAN, has_chinese
from service.common.words import any_of
from service.grounding.text import ORDINARY

_SURNAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏"
    "吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严"
    "覃武戴莫孔向汤常温康施文牛樊葛邢齐乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯"
    "纪梅童凌习]"
)
# The characters with which foreign names are spelled.
_FOREIGN = re.compile("[斯尔克德特夫奥巴姆诺娃娜莉茨兹逊森顿莱洛维卡拉伊尼塔]")
_ROLE = re.compile(
    "(?:[部局市县省院校处科厅所镇村队行社会组事矿厂站]长|主任|书记|主席|总统|总理|首相|总裁|经理|教授"
    "|专家|学家|[程计析律医教]师|研究员|发言人|负责人|创始人|执行官|医生|记者|教练|导演|演员|歌手|选手"
    "|球员|作者|司机|男子|女子|村民|居民|市民|嫌疑人|被告人|主犯|ceo)$"
)
_SAYING = "表示|[称说]|介绍|指出|认为|透露|回应|强调|宣布|提醒|提示|建议|教授|医生|院士"
_PERSON = re.compile(rf"{_SURNAME}[{HAN}]{{1,2}}?(?={_SAYING}|[在被因的已和与]|[^{HAN}]|$)")
_FORMAL = re.compile(rf"{_SURNAME}(?:某|先生|女士|师傅|姓)|《[^《》]{{1,60}}》")
# Around the dot of a foreign name, which shows if it joins the halves of two.
_JOINT = re.compile(f"[{HAN}]·[{HAN}]")
_BODIES = "集团|银行|大学|学院|中学|小学|医院|研究院|研究所|实验室|基金会|协会|俱乐部|日报|晚报"
_BODY = re.compile(f"(?:{_BODIES})$")
_KIND = re.compile(
    f"(?:{_BODIES}|公司|科技|汽车|航空|航天|证券|电子|药业|制药|能源|网络|机场|大桥|隧道|水库|煤矿"
    "|资本|期货|基金|保险|智能|传媒|电力|地产|公园|广场|大厦|街道|新区|景区|[省市县区镇乡村州])$"
)
_PLACE_KIND = re.compile("(?<=..)(?:自治[区州县]|[省市县区镇乡村州])$")
# Guessing at a word it does not know, jieba takes in its neighbours: 汪静称, 人孙.
_NEIGHBOURS = "的了在是和与及对将被把从向比为于由据称说人方处等已也都因以到至获致拟"
# Its tags for verbs, adverbs, numerals and grammar, of which no name is made.
_NO_NAME = tuple("vdmqpcuryf")
_ORDINARY = re.compile(f"{any_of(list(ORDINARY))}*")

Tagged = list[tuple[str, str]]
"""Words, each with its part of speech."""


def word_starts(text: str) -> set[int]:
    if not has_chinese(text):
        return set()
    import rjieba

    return {0, *accumulate(map(len, rjieba.cut(text)))}


def chinese_names(text: str, evidence: str) -> Iterator[str]:
    """The telling part of each name in a plain text: 澄川 for 澄川县."""
    import rjieba

    yield from (name[0] for name in _FORMAL.finditer(text))
    yield from _JOINT.findall(text)
    tagged: Tagged = rjieba.tag(text)
    end = 0
    for at, (word, tag) in enumerate(tagged):
        start, end = end, end + len(word)
        if not re.fullmatch(f"[{HAN}]+", word) or _is_short_for_something(word, tag, evidence):
            continue
        has_role = bool(_ROLE.search(text[max(0, start - 3) : start]))
        before = tagged[max(0, at - 3) : at]
        if person := _person(text, start, tagged[at : at + 2], has_role):
            yield from [person] * (not _is_glued(person, evidence))
        elif not rjieba.has_word(word):
            yield from _guessed_name(word, tag, evidence)
        elif _is_listed_name(word, tag, has_role or _speaks(text, end), before[-1:]):
            yield _PLACE_KIND.sub("", word)
        if kind := _KIND.search(word):
            if _ORDINARY.fullmatch(word[: kind.start()]):
                yield from _stem(before, word)
            yield from _misspelled(before, word, evidence)


def _speaks(text: str, end: int) -> bool:
    return re.match(_SAYING, text[end : end + 2]) is not None


def _person(text: str, start: int, tagged: Tagged, has_role: bool) -> str:
    """A surname and a given name, which jieba often divides, after a role or before speech."""
    (word, tag), (_, next_tag) = tagged[0], tagged[-1]
    name = _PERSON.match(text, start)
    if not name or word in ORDINARY or tag[0] != "n":
        return ""
    is_tagged = tag.startswith(("nr", "ns")) or (len(word) == 1 and next_tag.startswith("nr"))
    return name[0] if is_tagged + has_role + _speaks(text, name.end()) >= 2 else ""


def _guessed_name(word: str, tag: str, evidence: str) -> Iterator[str]:
    """For a word that is not in jieba's dictionary."""
    name = _PLACE_KIND.sub("", word).strip(_NEIGHBOURS)
    has_stray_start = len(name) > 2 and name[1:] in evidence and not re.match(_SURNAME, name)
    looks_right = re.match(_SURNAME, name) or _FOREIGN.search(name) or _KIND.search(word)
    is_tagged = tag.startswith(("nr", "ns", "nt", "nz")) or _KIND.search(word)
    if is_tagged and not (has_stray_start or _is_glued(name, evidence)):
        if looks_right or not any(map(_is_no_name, name)):
            yield name


def _is_glued(name: str, evidence: str) -> bool:
    """It is a piece of the evidence with a word beside it: 岑蔚经 in 岑蔚经提醒才发现."""
    splits = (pair for at in range(1, len(name)) for pair in permutations((name[:at], name[at:])))
    return any(
        known in evidence and (len(known) > 1 or len(name) == 2) and _is_no_name(other)
        for known, other in splits
    )


def _is_no_name(text: str) -> bool:
    import rjieba

    return all(tag.startswith(_NO_NAME) for _, tag in rjieba.tag(text))


def _is_listed_name(word: str, tag: str, introduced: bool, before: Tagged) -> bool:
    """For a word of jieba's dictionary."""
    import rjieba

    if len(word) < 2 or word in ORDINARY or _ORDINARY.fullmatch(_KIND.sub("", word)):
        return False
    # 申请人 and 第三国 are a common word and an ending.
    if len(word) > 2 and _is_no_name(word[:2]) and rjieba.has_word(word[:2]):
        return False
    may_be_place = tag == "ns" or any(tag == "ns" for _, tag in before)
    if may_be_place and any(rjieba.has_word(word + kind) for kind in "市县"):
        return True
    if tag.startswith("nr"):
        looks_right = re.match(_SURNAME, word) or _FOREIGN.search(word)
        return introduced or (len(word) > 2 and bool(looks_right or tag == "nrt"))
    if tag == "nz" and word[-1] in "会社党盟团队":
        return len(word) > 2
    return (tag in ("ns", "nt") and len(word) > 2) or (len(word) > 3 and bool(_BODY.search(word)))


def _is_short_for_something(word: str, tag: str, evidence: str) -> bool:
    """As 中国田协 is for 中国田径协会; 云南大学 is not for 云南师范大学."""
    if tag != "nt" or _BODY.search(word):
        return False
    return bool(re.search(f"[{HAN}]{{0,4}}".join(word.strip(_NEIGHBOURS)[:8]), evidence))


def _stem(before: Tagged, kind: str) -> Iterator[str]:
    """What comes before 公司 or 县, unless it only describes."""
    stem = ""
    for word, tag in reversed(before):
        # Nouns, adjectives, and what jieba could not place.
        if len(stem) > 1 or word in ORDINARY or word in _NEIGHBOURS or tag[0] not in "najzxg":
            break
        stem = word + stem
    if re.fullmatch(f"[{HAN}]{{2,}}", stem):
        yield stem.strip(_NEIGHBOURS)
    elif re.fullmatch(f"[{HAN}]", stem) and before[-1][1] in ("zg", "nr", "x"):
        yield stem + kind  # 壹基金


def _misspelled(before: Tagged, kind: str, evidence: str) -> Iterator[str]:
    """A name made of ordinary words shows by being one character off: 远航俱乐部, 远峰俱乐部."""
    name = kind
    for word, tag in reversed(before):
        if tag.startswith(_NO_NAME):
            return
        if word + name not in evidence:
            is_name = re.fullmatch(f"[{HAN}]{{4,}}", word + name) and word not in ORDINARY
            pattern = f"(?:{re.escape(word[0])}.|.{re.escape(word[-1])}){re.escape(name)}"
            if is_name and len(word) == 2 and re.search(pattern, evidence):
                yield word + name
            return
        name = word + name
