"""The value of a number, however it is written."""

import re
from decimal import Decimal

from service.common.words import END, any_of

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_WORDS = {
    **{word: value for value, word in enumerate(_SMALL)},
    **{word: value * 10 for value, word in enumerate(_TENS, 2)},
    **{word: value for value, word in enumerate(ORDINALS, 1)},
    **{char: value for value, char in enumerate("零一二三四五六七八九")},
    **{"〇": 0, "两": 2, "a": 1},
}
_MAGNITUDES = {
    word: Decimal(10) ** power
    for power, words in {
        1: "十 tens",
        2: "百 hundred hundreds",
        3: "千 thousand thousands k",
        4: "万",
        6: "million millions mn m",
        8: "亿",
        9: "billion billions bn b",
        12: "trillion tn",
    }.items()
    for word in words.split()
} | {"dozen": Decimal(12), "dozens": Decimal(10)}

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,24})(?:\.\d{1,12})?"
_LARGE = any_of("dozen hundred thousand million billion trillion mn bn tn")
_WORD = any_of(_SMALL + _TENS)
_HAN_DIGIT = "[零〇一二两三四五六七八九]"
NUMERAL = (
    rf"{_DIGITS}(?:[多余]? ?(?:[十百千]?[万亿]{{1,2}}|[百千](?![米克瓦卡帕伏分]))"
    rf"(?:\d{{1,4}}[千万]|\d{{3,4}}(?![\d年]))?|[ -]?{_LARGE}|k{END})?"
    rf"|(?:{_HAN_DIGIT}|十|[数几上近逾超过][十百千万亿])"
    rf"(?:{_HAN_DIGIT}|[十百万亿]|千(?![米克瓦])|[多余几](?=[万亿])|点(?={_HAN_DIGIT})){{0,16}}"
    r"|[百千万](?=[余多]?[人名元])"
    rf"|(?:{_WORD}|{any_of('a')}(?= {_LARGE}))"
    rf"(?:[ -]{_LARGE}(?: and(?= {_WORD}))?|(?:(?<=ty)|(?<=[dn]d)|(?<=ed))[ -]{_WORD}){{0,8}}"
    rf"|(?:{any_of('tens hundreds')} of )?{any_of('dozens hundreds thousands millions billions')}"
    rf"|{any_of(ORDINALS)}"
)
_TOKEN = re.compile(rf"{_DIGITS}|[a-z]+|.")


def value_of(numeral: str) -> Decimal:
    """Reads mixed forms too, such as `1亿2000万` and `三点五亿`."""
    # Each part is smaller than the one before it, until a magnitude multiplies the small ones.
    parts: list[Decimal] = []
    for token in _TOKEN.findall(_with_digits(numeral)):
        if magnitude := _MAGNITUDES.get(token):
            small: list[Decimal] = []
            while parts and (not small or parts[-1] < magnitude):
                small.append(parts.pop())
            parts.append((sum(small) if small else 1) * magnitude)
        elif token in _WORDS or token[0].isdecimal():
            parts.append(Decimal(_WORDS.get(token, token.replace(",", ""))))
    return sum(parts, Decimal())


def _with_digits(numeral: str) -> str:
    def digits(run: re.Match[str]) -> str:
        return "0" + "".join(str(_WORDS.get(char, ".")) for char in run[0])

    # 两千三 leaves out its 百.
    if clipped := re.search(rf"([百千万]){_HAN_DIGIT}$", numeral):
        numeral += {"百": "十", "千": "百", "万": "千"}[clipped[1]]
    return re.sub(rf"{_HAN_DIGIT}?点{_HAN_DIGIT}+|{_HAN_DIGIT}{{3,}}", digits, numeral)
