from dataclasses import dataclass

from prompts._brief import Brief
from service.search._hit import Snippet
from service.store._table import Table


@dataclass(frozen=True)
class Writing:
    """What was found about an event, and the brief written from it, if any."""

    evidence: tuple[Snippet, ...]
    brief: Brief | None


WRITINGS = Table("brief", Writing)


def writing_id(event: str, language: str) -> str:
    return f"{event}:{language}"
