from collections.abc import Iterable
from dataclasses import dataclass

from prompts.brief import Brief
from service.common.reasons import Reason, Text, joined
from service.store.evidence import Snippet
from service.store.table import Table, fingerprint


@dataclass(frozen=True)
class Draft:
    """One answer of a model's, and what the check found in it."""

    brief: Brief
    faults: tuple[str, ...]
    review: Text = ""
    """How the second reading went, if there was one."""


@dataclass(frozen=True)
class Writing:
    """What was found about an event, and the checked brief written from it, if any."""

    evidence: tuple[Snippet, ...]
    brief: Brief | None = None
    drafts: tuple[Draft, ...] = ()

    @property
    def result(self) -> Reason:
        review = next((draft.review for draft in reversed(self.drafts) if draft.review), "")
        return joined([self._checked, review], self._checked.code) if review else self._checked

    @property
    def _checked(self) -> Reason:
        if not self.evidence:
            return Reason("no_evidence", "no evidence was found")
        if not self.drafts:
            return Reason("no_brief", "no model wrote a brief")
        if not (faults := self.drafts[0].faults[:3]):
            return Reason("passed", "the brief passed the check")
        if not self.brief:
            template = "the evidence is quoted, as the brief failed the check ({faults:; })"
            return Reason("quoted", template, faults=faults)
        if self.drafts[-1].faults:
            return Reason("shortened", "the brief was shortened ({faults:; })", faults=faults)
        return Reason("repaired", "the brief was repaired ({faults:; })", faults=faults)


WRITINGS = Table("brief", Writing)


def writing_id(event: str, language: str, unseen_sources: Iterable[str]) -> str:
    """Channels share a brief, unless it may hold text from a source that one does not read."""
    return f"{event}:{language}:{fingerprint(*sorted(unseen_sources))[:8]}"
