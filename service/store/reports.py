from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from service.common.reasons import Text
from service.store.table import Table


class Status(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    PARTIAL = "partial-succeeded"
    FAILED = "failed"


@dataclass(frozen=True, kw_only=True)
class StageReport:
    name: str
    status: Status
    started: float
    seconds: float = 0
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Report:
    """How a pass went."""

    id: str
    inputs: dict[str, Any]
    started: float
    status: Status = Status.RUNNING
    seconds: float = 0
    error: str | None = None
    causes: tuple[Text, ...] = ()
    """The first of what `error` says in English, to be worded in any language."""
    outputs: dict[str, Any] = field(default_factory=dict)
    tokens: int = 0
    stages: tuple[StageReport, ...] = ()


REPORTS = Table("report", Report)
REPORT_INDEX = "reports"
"""Pass ids by their start."""
