"""A name that the evidence lacks, most of all where it has another in that place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from service.grounding.alignment import Alignment, shared_run
from service.grounding.chinese_names import ROLE, SAYING, SURNAME
from service.grounding.clauses import Clause
from service.grounding.doubts.doubt import Doubt
from service.grounding.words import Span, Word

# The characters with which foreign names are spelled.
_FOREIGN = re.compile("[斯尔克德特夫奥巴姆诺娃娜莉茨兹逊森顿莱洛维卡拉伊尼塔]")
_KIND = re.compile(
    "集团|银行|大学|学院|[中小]学|医院|研究[院所]|实验室|基金|协会|俱乐部|[日晚]报|公司|科技|汽车"
    "|航空|证券|电子|药业|能源|机场|资本|保险|传媒|指数|[省市县区镇乡村州局厅部委河江湖山岛礁舰党奖队]$"
)
_PROVINCES = re.compile("[京津沪渝冀晋辽吉黑苏浙皖闽赣鲁豫鄂湘粤桂琼川黔滇陕甘]{2}")
_PROPER = ("nr", "ns", "nt", "nz", "j", "eng")
_CLAUSES_SEARCHED = 8
_NO_RIVAL: dict[str, float] = dict.fromkeys(
    "between verbatim verbatim_around rival_name rival_of_sort rival_alike rival_near".split(), 0
)


@dataclass(frozen=True)
class _Phrase:
    """Neighbouring words of one text that the other lacks."""

    clause: Clause
    words: tuple[Word, ...]

    @property
    def span(self) -> Span:
        return self.words[0].start, self.words[-1].end

    @property
    def text(self) -> str:
        return self.clause.sentence[slice(*self.span)]

    @property
    def before(self) -> str:
        return self.clause.sentence[: self.span[0]]

    @property
    def after(self) -> str:
        return self.clause.sentence[self.span[1] :]

    @property
    def is_proper(self) -> bool:
        return any(word.tag.startswith(_PROPER) or word.is_unknown for word in self.words)

    def has(self, tag: str) -> bool:
        return any(word.tag.startswith(tag) for word in self.words)


def unknown_name(aligned: Alignment, evidence: str) -> Iterator[Doubt]:
    """In Chinese. English names show by their capitals."""
    claim = aligned.claim
    if claim.text.isascii():
        return
    near = list(aligned.fits)[:_CLAUSES_SEARCHED]
    others = [other for clause in near for other in _phrases(clause, claim.sentence)]
    for name in _phrases(claim, evidence):
        text, kind = name.text, _KIND.search(name.text) or _KIND.match(name.after[:3])
        if len(text) < 2 or _PROVINCES.match(text) or not (name.is_proper or kind):
            continue
        if any(word.is_known for word in name.words):  # the gazetteer decides
            continue
        rivals = (_rivalry(aligned, name, other) for other in others)
        measures = max(rivals, key=lambda found: sum(found.values()), default=_NO_RIVAL) | {
            "is_person": name.has("nr"),
            "is_place": name.has("ns"),
            "is_body": name.has("nt"),
            "is_latin": text.isascii(),
            "is_unknown": any(word.is_unknown for word in name.words),
            "is_common": not name.is_proper,
            "has_surname": bool(re.match(SURNAME, text)),
            "is_foreign": bool(_FOREIGN.search(text)),
            "has_kind": bool(kind),
            "has_role": bool(ROLE.search(name.before[-3:])),
            "speaks": bool(SAYING.match(name.after)),
            "is_long": len(text) > 2,
            "rarity": max(word.weight for word in name.words),
            "new_share": sum(char not in evidence for char in text) / len(text),
            "is_abbreviation": any({*text} <= {*clause.text} for clause in aligned.fits),
            "is_glued": len(text) > 2 and (text[:-1] in evidence or text[1:] in evidence),
        }
        yield Doubt("name", text, measures)


def _phrases(clause: Clause, other: str) -> Iterator[_Phrase]:
    def is_lacking(word: Word) -> bool:
        may_name = word.tag.startswith(("n", "x", *_PROPER)) or word.is_unknown
        return may_name and not word.figure and (len(word.text) < 2 or word.text not in other)

    for lacks, words in groupby(clause.words, is_lacking):
        if lacks and (phrase := _Phrase(clause, tuple(words))).text not in other:
            yield phrase


def _rivalry(aligned: Alignment, name: _Phrase, other: _Phrase) -> dict[str, float]:
    """How far the other phrase stands where the name does, and is a name of the same sort."""
    words, around = aligned.words, aligned.around(other.clause)
    before = aligned.beside(
        [w for w in words if w.end <= name.span[0]][-2:], other.span, -1, *around
    )
    after = aligned.beside(
        [w for w in words if w.start >= name.span[1]][:2], other.span, 1, *around
    )
    runs = shared_run(name.before[::-1], other.before[::-1]), shared_run(name.after, other.after)
    place = max(before, after) * aligned.fits[other.clause] ** 0.5
    tags = {word.tag[:2] for word in name.words} & {word.tag[:2] for word in other.words}
    found = (
        min(before, after),
        max(runs),
        min(runs),
        place * other.is_proper,
        place * bool(tags.intersection(_PROPER)),
        place * (name.text[0] == other.text[0] or name.text[-1] == other.text[-1]),
        aligned.fits[other.clause] * bool(tags.intersection(_PROPER)),
    )
    return dict(zip(_NO_RIVAL, found, strict=True))
