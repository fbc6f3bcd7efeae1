"""The Chinese names that their form gives away. jieba's tags alone make 余震 a person."""

import re
from collections.abc import Iterator
from itertools import accumulate

from service.common.titles import HAN, has_chinese

SURNAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏"
    "吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严"
    "覃武戴莫孔向汤常温康施文牛樊葛邢齐乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯"
    "纪梅童凌习]"
)
ROLE = re.compile(
    "(?:[部局市县省院校处科厅所镇村队行社会组事矿厂站]长|主任|书记|主席|总统|总理|首相|总裁|经理|教授"
    "|专家|学家|[程计析律医教]师|研究员|发言人|负责人|创始人|执行官|医生|记者|教练|导演|演员|歌手|选手"
    "|球员|作者|司机|男子|女子|村民|居民|市民|嫌疑人|被告人|主犯|ceo)$"
)
SAYING = re.compile("表示|[称说]|介绍|指出|认为|透露|回应|强调|宣布|提醒|提示|建议|教授|医生|院士")
_PERSON = re.compile(rf"{SURNAME}[{HAN}]{{1,2}}?(?={SAYING.pattern}|[在被因的已和与]|[^{HAN}]|$)")
# The dot of a foreign name shows if it joins the halves of two.
_FORMAL = re.compile(rf"{SURNAME}(?:某|先生|女士|师傅|姓)|《[^《》]{{1,60}}》|[{HAN}]·[{HAN}]")
_PLACE = re.compile(rf"([{HAN}]{{2,}})[省市县镇]")


def word_starts(text: str) -> set[int]:
    if not has_chinese(text):
        return set()
    import rjieba

    return {0, *accumulate(map(len, rjieba.cut(text)))}


def chinese_names(text: str) -> Iterator[str]:
    """The telling part of each in a plain text: 澄川 for 澄川县."""
    import rjieba

    yield from _FORMAL.findall(text)
    end = 0
    for word, tag in rjieba.tag(text):
        start, end = end, end + len(word)
        if tag == "ns" and (place := _PLACE.fullmatch(word)):
            yield place[1]
        elif tag[0] == "n" and (person := _PERSON.match(text, start)):
            # Two of three signs: its tag, a role before it, and speech after it.
            is_tagged = tag.startswith(("nr", "ns"))
            has_role = ROLE.search(text[max(0, start - 3) : start]) is not None
            speaks = SAYING.match(text, person.end()) is not None
            # jieba may take in the next word: 岑蔚经 in 岑蔚经提醒才发现.
            is_glued = len(person[0]) > 2 and rjieba.tag(person[0][-1])[0][1][0] in "vdpcm"
            is_noun = tag == "n" and person[0] == word
            if not is_noun and is_tagged + has_role + speaks >= 2:
                yield person[0][:2] if is_glued else person[0]
