"""Has the heavy model write entries and key points, and lets out only what the check passes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from channels.message import Entry
from prompts.brief import Brief
from prompts.digest import POINT_LENGTH, Line, points_prompt, section_prompt
from prompts.wording import Wording
from scrapers.text import one_line
from service.grounding.check import check, pruned
from service.search.hit import SNIPPET_LENGTH
from service.search.prose import shortened
from service.stages.digest.attribution import FINE_IN_A_PHRASE
from service.stages.digest.entries import entry_for
from service.stages.digest.steps import Steps
from service.store.digests import DigestItem
from service.store.evidence import Snippet

SNIPPETS_SHOWN = 2
_POINTS_CHOSEN_FROM = 8


@dataclass(frozen=True)
class Writer:
    steps: Steps
    wording: Wording
    today: date

    def entries(self, items: Sequence[DigestItem]) -> dict[str, Entry] | None:
        """By event, for those whose line passes, if need be after one repair. None on a failure."""
        if not (lines := self._ask([_as_data(item) for item in items])):
            return None
        drafts = {
            i: [_as_brief(lines[n])] for n, i in enumerate(items, 1) if n in lines and lines[n].text
        }
        faults = {item: self._faults(brief, item) for item, [brief] in drafts.items()}
        if flawed := [item for item in drafts if faults[item]]:
            rejected = ({"rejected": drafts[i][0].summary, "faults": faults[i]} for i in flawed)
            repairs = self._ask(
                [_as_data(i) | more for i, more in zip(flawed, rejected, strict=True)]
            )
            for number, item in enumerate(flawed, 1):
                if number in repairs and repairs[number].text:
                    drafts[item].insert(0, _as_brief(repairs[number]))
        sound = {
            item: next(filter(None, (self._pruned(b, item) for b in briefs)), None)
            for item, briefs in drafts.items()
        }
        return {
            i.event: entry_for(i, brief.summary, brief.sources)
            for i, brief in sound.items()
            if brief
        }

    def points(
        self, items: Sequence[DigestItem], entries: Mapping[str, Entry]
    ) -> dict[str, str] | None:
        """By event, those that pass. None on a failure."""
        top = items[:_POINTS_CHOSEN_FROM]
        shown = [{"headlines": item.titles, "text": entries[item.event].text} for item in top]
        if not (lines := self.steps.lines(points_prompt(shown, str(self.today), self.wording))):
            return None
        written = (
            (top[n - 1], one_line(line.text)) for n, line in lines.items() if 0 < n <= len(top)
        )
        return {
            item.event: text
            for item, text in written
            if self._is_sound_point(text, item, entries[item.event])
        }

    def _is_sound_point(self, text: str, item: DigestItem, entry: Entry) -> bool:
        if not (any(map(str.isalnum, text)) and len(text) <= POINT_LENGTH):
            return False
        told = Snippet(title="", text=entry.text, url="", site="")
        found = check(Brief(summary=text, sources=(1,)), [told], item.titles, self.today)
        return all(violation.kind in FINE_IN_A_PHRASE for violation in found)

    def _ask(self, items: Sequence[Mapping[str, object]]) -> dict[int, Line]:
        return self.steps.lines(section_prompt(items, str(self.today), self.wording)) or {}

    def _faults(self, brief: Brief, item: DigestItem) -> list[str]:
        return list(map(str, check(brief, item.evidence, item.titles, self.today)))

    def _pruned(self, brief: Brief, item: DigestItem) -> Brief | None:
        return pruned(brief, item.evidence, item.titles, self.today)


def _as_brief(line: Line) -> Brief:
    return Brief(summary=line.text, sources=line.sources or (0,))  # uncited, so it fails the check


def _as_data(item: DigestItem) -> dict[str, object]:
    evidence = [
        {
            "number": number,
            "site": s.site,
            "published": s.published and str(s.published),
            "text": shortened(s.text, SNIPPET_LENGTH) or s.text,
        }
        for number, s in enumerate(item.evidence[:SNIPPETS_SHOWN], 1)
    ]
    return {"headlines": item.titles, "evidence": evidence}
