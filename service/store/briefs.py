from collections.abc import Iterable
from dataclasses import dataclass

from prompts.brief import Brief
from service.store.evidence import Snippet
from service.store.table import Table, fingerprint


@dataclass(frozen=True)
class Draft:
    """One answer of a model's, and what the check found in it."""

    brief: Brief
    faults: tuple[str, ...]


@dataclass(frozen=True)
class Writing:
    """What was found about an event, and the checked brief written from it, if any."""

    evidence: tuple[Snippet, ...]
    brief: Brief | None = None
    drafts: tuple[Draft, ...] = ()

    @property
    def result(self) -> str:
        """In words, for the ledger."""
        if not self.drafts:
            return "no model wrote a brief" if self.evidence else "no evidence was found"
        if not (faults := "; ".join(self.drafts[0].faults[:3])):
            return "the brief passed the check"
        if not self.brief:
            return f"the evidence is quoted, as the brief failed the check ({faults})"
        was_repaired = not self.drafts[-1].faults
        return f"the brief was {'repaired' if was_repaired else 'shortened'} ({faults})"


WRITINGS = Table("brief", Writing)


def writing_id(event: str, language: str, unseen_sources: Iterable[str]) -> str:
    """Channels share a brief, unless it may hold text from a source that one does not read."""
    return f"{event}:{language}:{fingerprint(*sorted(unseen_sources))[:8]}"
