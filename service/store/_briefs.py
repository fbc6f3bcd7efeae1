from dataclasses import dataclass

from prompts._brief import Brief
from service.search._hit import Snippet
from service.store._events import Event
from service.store._table import Table, fingerprint


@dataclass(frozen=True)
class Writing:
    """What was found about an event, and the brief written from it, if any."""

    evidence: tuple[Snippet, ...]
    brief: Brief | None


WRITINGS = Table("brief", Writing)


def writing_id(event: Event, language: str) -> str:
    """Channels share a brief only if they see the same sources' texts."""
    described = sorted({mention.source for mention in event.mentions if mention.description})
    return f"{event.id}:{language}:{fingerprint(*described)[:8]}"
