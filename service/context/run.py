"""What the stages of one pass share."""

import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count

from channels.channel import Permit, always
from scrapers.text import one_line
from service.common.timing import Deadline
from service.context.wiring import Services
from service.editorial.lexicon import Category
from service.models.gateway import Gateway
from service.store.digests import DIGEST_PREFIX
from service.store.events import Event, Mention
from service.store.ledger import Decision, ledger_entry
from service.store.outbox import State, Work, posts_key, save_work
from service.store.protocol import Claim, Store, Write

PASSES = "passes"
"""The subject of alerts about whole passes."""
_PROBLEM_LENGTH = 400
_SHARE_FOR_TRIAGE = 0.15
_TRIAGE_ENDS_BY = 0.45

_log = logging.getLogger(__name__)


@dataclass
class Sends:
    """How one channel's sends have fared. A pass delivers again after it has made a digest."""

    rejected: set[str] = field(default_factory=set)
    """The work that has had its try."""
    has_delivered: bool = False
    fault: str = ""
    """The last, if nothing has arrived since."""


class Pass:
    def __init__(
        self, services: Services, store: Store, lease: Claim, dry_run: bool, stop: threading.Event
    ) -> None:
        self.id = lease.token
        self.services = services
        self.settings = services.settings
        self.redact = services.redact
        self.store = store
        self.dry_run = dry_run
        self.stop = stop
        self.now = services.clock()
        """The moment that the pass decides for."""
        self.models = Gateway(self)
        self.counts: Counter[str] = Counter()
        self.posts: list[dict[str, str]] = []
        self.sends: defaultdict[str, Sends] = defaultdict(Sends)
        self.decisions: list[Decision] = []
        self.problems: list[str] = []
        self.news: list[tuple[str, str]] = []
        """What the operator must hear of once: the kind of notice, and a line for it."""
        self.warnings: list[str] = []
        self.checks: dict[str, str] = {}
        """For each subject of alerts that this pass tried: its fault, or "" if it worked."""
        self.urgent: set[str] = set()
        """The subjects whose fault cannot pass by itself."""
        self.failure: str | None = None
        self.took_lease = False
        self.holds_lease: Permit = always
        self._lease = lease
        self._started = time.monotonic()
        self._serial = count()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def deadline(self, share: float) -> Deadline:
        """When this share of `pass_seconds` is spent."""
        return Deadline(self._started + share * self.settings.pass_seconds, self.stop)

    def triage_deadline(self) -> Deadline:
        """For the light model, which must leave time for search and writing."""
        share = self.elapsed / self.settings.pass_seconds + _SHARE_FOR_TRIAGE
        return self.deadline(min(share, _TRIAGE_ENDS_BY))

    def problem(self, cause: str) -> None:
        """Note something that degrades the pass."""
        if (cause := self.safe(cause)) not in self.problems:
            self.problems.append(cause)
            _log.warning("%s", cause)

    def fail(self, cause: str, alerting: bool = True) -> None:
        """Not `alerting` where the fault has a subject of its own."""
        self.failure = self.failure or self.safe(cause)
        if alerting:
            self.checks.setdefault(PASSES, self.safe(cause))

    def safe(self, cause: str) -> str:
        """One short line without secrets, which are masked before any cut can split them."""
        return one_line(self.redact(cause), _PROBLEM_LENGTH)

    def commit(self, writes: Iterable[Write], decisions: Sequence[Decision] = ()) -> None:
        """Write atomically. Raises `Conflict` once the lease is lost."""
        seconds = self.settings.retention_seconds
        entries = [
            ledger_entry(decision, self.now, f"{self.id[:8]}-{next(self._serial):07}", seconds)
            for decision in decisions
        ]
        self.store.commit([*writes, *entries], self._lease)
        self.decisions += decisions

    def saving(self, work: Work) -> list[Write]:
        return save_work(work, self.settings.retention_seconds)

    def outdated(self, post: Work) -> Work:
        """Its footer has changed, so it awaits an edit where its channel can make one."""
        can_edit = self.services.channels[post.channel].can_edit
        return replace(post, state=State.STALE if can_edit else State.SENT, since=self.now)

    def decision(
        self,
        channel: str | None,
        event: Event,
        outcome: str,
        reason: str,
        mention: Mention | None = None,
    ) -> Decision:
        mention, category = mention or event.lead, self.category(event)
        return Decision(
            at=self.timestamp,
            channel=channel,
            source=mention.source,
            title=mention.title,
            event=event.id,
            category=category.name if category else None,
            outcome=outcome,
            reason=reason,
        )

    def category(self, event: Event) -> Category | None:
        """By the sites' labels, else by the lexicon, else as a model said."""
        labels = [mention.category for mention in event.mentions if mention.category]
        by_model = Category(event.triaged_as, "the model") if event.triaged_as else None
        return self.services.lexicon.classify(event.titles, labels) or by_model

    @property
    def midnight(self) -> float:
        """The start of the local day."""
        return self.local_time.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()

    def posted_today(self, channel: str) -> int:
        """What counts against its budget, which a digest does not."""
        sent = self.store.members(posts_key(channel), self.midnight)
        return sum(not subject.startswith(DIGEST_PREFIX) for subject, _ in sent)

    @property
    def timestamp(self) -> str:
        return self.local_time.isoformat(timespec="seconds")

    @property
    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.now, self.settings.zone)
