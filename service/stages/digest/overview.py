"""Has the heavy model review a section, and keeps the sentences that their items bear out."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from channels.message import Entry, Sentence
from channels.outline import LATEST
from prompts.brief import says_nothing
from prompts.digest import Line, overview_prompt
from scrapers.text import has_stop, one_line
from service.common.paging import pages
from service.common.titles import normalise, terms
from service.common.words import any_of
from service.grounding.sentences import sentences
from service.search.prose import shortened
from service.stages.digest.attribution import CONNECTIVE, Material, judge
from service.stages.digest.writer import SNIPPETS_SHOWN, Writer
from service.store.digests import DigestItem
from service.store.evidence import Snippet

# As shares of the length that was asked for.
_SHORTEST, _LONGEST = 0.6, 1.25
# The model chooses among the best items, and has more to read than it can use.
_FEWEST_SHOWN, _CHARACTERS_PER_ITEM = 8, 25
_FEWEST_BYTES_READ, _BYTES_READ_PER_CHARACTER = 3000, 20
# On the safe side, in either language.
_BYTES_PER_TOKEN = 3
_FAULTS_BYTES, _QUOTED = 1500, 60
_STOP = {"zh": "。", "en": "."}
_OWN_CITATION = re.compile(r" ?[\[【［]\^?\d{1,3}(?:[,，、] ?\d{1,3})*[\]】］]")
_REFERS_BACK = re.compile(
    "该|其(?!他)|[他她它这]|此(?![前外])|上述|"
    + any_of(["it", "its", "he", "his", "she", "her", "they", "their", "this", "the company"]),
    re.IGNORECASE,
)


@dataclass
class _Draft:
    kept: list[Sentence] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @property
    def length(self) -> int:
        return sum(len(sentence.text) for sentence in self.kept)


@dataclass(frozen=True)
class Reviewer:
    writer: Writer
    entries: Mapping[str, Entry]
    characters: int
    context_tokens: int

    def overview(self, title: str, items: Sequence[DigestItem]) -> tuple[Sentence, ...]:
        """It cites the items by their places, from 1. Empty on a failure."""
        steps, wording, today = self.writer.steps, self.writer.wording, str(self.writer.today)
        empty = overview_prompt(title, [], self.characters, today, wording)
        spare = _BYTES_PER_TOKEN * (self.context_tokens - empty.max_tokens) - _FAULTS_BYTES
        shown = self._shown(items, spare - _size(empty.messages))
        # Asked for more than the material holds, a model pads.
        known = [len(text) for item in shown for texts in item.values() for text in texts]
        wanted = min(self.characters, max(known[0], sum(known) * 2 // 3))
        prompt = partial(overview_prompt, title, shown, wanted, today, wording)
        if not (lines := steps.lines(prompt())):
            return ()
        materials = list(map(self._material, items[: len(shown)]))
        draft = self._checked(lines, materials)
        if not draft.faults and draft.length < _SHORTEST * wanted:
            draft.faults.append(f"it is too short, at {draft.length} characters")
        if draft.faults:
            faults = next(pages(draft.faults, _FAULTS_BYTES, _size))
            repair = self._checked(steps.lines(prompt(faults)) or {}, materials)
            draft = max(repair, draft, key=lambda one: min(one.length, wanted))
        return tuple(self._up_to_date(draft.kept, items))

    def _shown(self, items: Sequence[DigestItem], room: int) -> list[dict[str, list[str]]]:
        """The best items that fit so many bytes, with even shares of the rest for evidence."""
        most = max(_FEWEST_SHOWN, self.characters // _CHARACTERS_PER_ITEM)
        room = min(room, _BYTES_READ_PER_CHARACTER * self.characters + _FEWEST_BYTES_READ)
        shown = next(pages(map(self._gist, items[:most]), room, _size))
        share = (room - sum(map(_size, shown))) // len(shown)
        for gist, item in zip(shown, items, strict=False):
            left = share
            for snippet in item.evidence[:SNIPPETS_SHOWN]:
                untold = snippet.text.replace(self.entries[item.event].text, "")
                if text := shortened(untold, len(untold) * left // _size(untold)):
                    gist.setdefault("evidence", []).append(text)
                    left -= _size(text)
        return shown

    def _gist(self, item: DigestItem) -> dict[str, list[str]]:
        entry = self.entries[item.event]
        gist = {
            "headlines": [entry.headline],
            "latest": [item.latest.label] if item.latest else [],
            "told": [entry.text] if entry.text else [],
        }
        return {key: texts for key, texts in gist.items() if texts}

    def _material(self, item: DigestItem) -> Material:
        entry = self.entries[item.event]
        headlines = (entry.headline, *item.titles, *([item.latest.label] if item.latest else []))
        is_new = entry.text and not entry.is_quoted
        told = [Snippet(title="", text=entry.text, url="", site="")] if is_new else []
        return Material(tuple(dict.fromkeys(headlines)), (*item.evidence, *told))

    def _checked(self, lines: Mapping[int, Line], materials: Sequence[Material]) -> _Draft:
        draft, said = _Draft(), set[str]()
        before: tuple[int, ...] = ()
        for text, numbers in _sentences(lines):
            is_over = draft.kept and draft.length + len(text) > _LONGEST * self.characters
            if is_over and draft.length >= _SHORTEST * self.characters:
                break
            if normalise(text) in said:
                continue
            cites, faults = judge(text, numbers, materials, self.writer.today)
            if _REFERS_BACK.match(text) and not {*cites} & {*before}:
                faults.append("it does not say whom it is about")
            before = () if faults else cites
            if faults:
                draft.faults.append(f"“{one_line(text, _QUOTED)}”: {'; '.join(faults[:2])}")
            else:
                said.add(normalise(text))
                text = self._ended(text)
                draft.kept.append(Sentence(text if draft.kept else _as_opening(text), cites))
        return draft

    def _up_to_date(
        self, kept: Sequence[Sentence], items: Sequence[DigestItem]
    ) -> Iterator[Sentence]:
        """A development may overturn the news, so one that the model left out follows it."""
        untold = {}
        for number, item in enumerate(items, 1):
            if item.latest:
                news = terms(item.latest.label) - terms(" ".join(item.titles))
                told = terms(" ".join(one.text for one in kept if number in one.cites))
                if 2 * len(news & told) <= len(news):
                    untold[number] = LATEST[self.writer.wording.language] + item.latest.label
        for sentence in kept:
            yield sentence
            for number in filter(untold.__contains__, sentence.cites):
                yield Sentence(self._ended(one_line(untold.pop(number))), (number,))

    def _ended(self, text: str) -> str:
        return text if has_stop(text) else text + _STOP[self.writer.wording.language]


def _sentences(lines: Mapping[int, Line]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """A citation that the model put in the text would show the wrong number."""
    for line in lines.values():
        for text in sentences(_OWN_CITATION.sub("", one_line(line.text))):
            if not says_nothing(text):
                yield text.strip(), line.sources


def _as_opening(text: str) -> str:
    """What it led on from may have been dropped."""
    joint = CONNECTIVE.match(text)
    if not joint or not joint[0].rstrip().endswith(("，", ",")):
        return text
    return text[joint.end() :][:1].upper() + text[joint.end() + 1 :]


def _size(value: object) -> int:
    """In bytes of a prompt, with an item's number and keys."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) + 15
