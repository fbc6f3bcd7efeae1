"""Finds names in Chinese text. jieba's tags need doubting: they make 余震 a person."""

import re
from collections.abc import Iterator
from itertools import accumulate

from service._titles import HAN, has_chinese
from service.grounding._text import ORDINARY

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁"
    "任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴"
    "莫孔向汤常温康施文牛樊葛邢齐乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌"
)
_ROLE = re.compile(
    "(?:[部局市县省院校处科厅所镇村队行社会组事]长|主任|书记|主席|总统|总理|首相|总裁|经理|教授|专家"
    "|研究员|工程师|发言人|负责人|创始人|执行官|分析师|医生|律师|记者|教练|导演|演员|歌手|选手|球员"
    "|司机|男子|女子|村民|居民|市民|嫌疑人|被告人|ceo)$"
)
_SAYING = re.compile("表示|[称说]|介绍|指出|认为|透露|回应|强调|宣布|教授|医生|院士")
_FORMAL = re.compile(rf"[{_SURNAMES}](?:某|先生|女士|师傅|姓)|《[^《》]{{1,60}}》")
_KIND = re.compile(
    "(?:公司|集团|银行|大学|学院|中学|小学|医院|研究院|研究所|实验室|基金会|协会|俱乐部|科技|汽车|航空"
    "|证券|电子|药业|制药|能源|日报|晚报|机场|大桥|隧道|水库|煤矿|公园|广场|大厦|街道|新区|景区"
    "|[省市县区镇乡村州])$"
)
_PLACE_KIND = re.compile("(?<=..)(?:自治[区州县]|[省市县区镇乡村州])$")
# Nouns, adjectives, and what jieba could not place.
_NAMING_TAGS = ("n", "a", "j", "z", "x", "g")


def word_starts(text: str) -> set[int]:
    if not has_chinese(text):
        return set()
    import rjieba

    return {0, *accumulate(map(len, rjieba.cut(text)))}


def chinese_names(text: str) -> Iterator[str]:
    """The telling part of each name in a plain text: 澄川 for 澄川县."""
    import rjieba

    yield from (name[0] for name in _FORMAL.finditer(text))
    tagged: list[tuple[str, str]] = rjieba.tag(text)
    end = 0
    for at, (word, tag) in enumerate(tagged):
        start, end = end, end + len(word)
        if not re.fullmatch(f"[{HAN}]+", word):
            continue
        introduced = _ROLE.search(text[max(0, start - 3) : start]) or _SAYING.match(text, end)
        if _is_name(word, tag, bool(introduced)):
            yield _PLACE_KIND.sub("", word)
        elif (kind := _KIND.search(word)) and word[: kind.start()] in {"", *ORDINARY}:
            yield from _stem(tagged[max(0, at - 2) : at])


def _is_name(word: str, tag: str, introduced: bool) -> bool:
    import rjieba

    if len(word) < 2 or word in ORDINARY:
        return False
    if not rjieba.has_word(word):
        return tag.startswith(("nr", "ns", "nt", "nz")) or _KIND.search(word) is not None
    if tag.startswith("nr"):
        return len(word) > 2 or introduced
    if tag == "ns":
        return len(word) > 2 or any(rjieba.has_word(word + kind) for kind in "市县")
    return tag == "nt" and len(word) > 2


def _stem(before: list[tuple[str, str]]) -> Iterator[str]:
    """What comes before 公司 or 县, unless it only describes."""
    stem = ""
    for word, tag in reversed(before):
        if len(stem) > 1 or word in ORDINARY or not tag.startswith(_NAMING_TAGS):
            break
        stem = word + stem
    if re.fullmatch(f"[{HAN}]{{2,}}", stem):
        yield stem
