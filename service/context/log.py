"""What a pass notes as it goes, for its report and its alerts."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from scrapers.text import one_line
from service.common.reasons import Text, cleaned, reason_of
from service.config.secrets import Redactor
from service.store.ledger import Decision

# Subjects of alerts. They are stored, so their spelling stays.
PASSES, SEARCH, CONFIGURATION = "passes", "search", "configuration"
_QUOTED_LENGTH = 240
_LINE_LENGTH = 400

_log = logging.getLogger(__name__)


@dataclass
class Sends:
    """How one channel's sends have fared. A pass delivers again after it has made a digest."""

    rejected: set[str] = field(default_factory=set)
    """The work that has had its try."""
    has_delivered: bool = False
    fault: Text = ""
    """The last, if nothing has arrived since."""


class PassLog:
    def __init__(self, redact: Redactor) -> None:
        self._redact = redact
        self.counts: Counter[str] = Counter()
        self.posts: list[dict[str, str]] = []
        self.sends: defaultdict[str, Sends] = defaultdict(Sends)
        self.decisions: list[Decision] = []
        self.problems: list[Text] = []
        self.news: list[tuple[str, Text]] = []
        """What the operator must hear of once: the kind of notice, and a line for it."""
        self.warnings: list[str] = []
        self.checks: dict[str, Text] = {}
        """For each subject of alerts that this pass tried: its fault, or "" if it worked."""
        self.urgent: set[str] = set()
        """The subjects whose fault cannot pass by itself."""
        self.failure: Text | None = None

    def problem(self, cause: Text | Exception) -> None:
        """Note something that degrades the pass."""
        if (cause := self.safe(cause)) not in self.problems:
            self.problems.append(cause)
            _log.warning("%s", line(cause))

    def fail(self, cause: Text | Exception, alerting: bool = True) -> None:
        """Not `alerting` where the fault has a subject of its own."""
        self.failure = self.failure or self.safe(cause)
        if alerting:
            self.checks.setdefault(PASSES, self.safe(cause))

    def safe(self, cause: Text | Exception) -> Text:
        """Short and without secrets, which are masked before any cut can split them."""
        cause = reason_of(cause) if isinstance(cause, Exception) else cause
        return cleaned(cause, lambda text: one_line(self._redact(text), _QUOTED_LENGTH))


def channel_subject(name: str) -> str:
    return f"channel {name}"


def line(cause: Text) -> str:
    """In English, for logs and the report."""
    return one_line(str(cause), _LINE_LENGTH)
