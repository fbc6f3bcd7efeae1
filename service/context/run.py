"""One pass: a view that holds the lease, and so may write."""

import threading
import time
from collections.abc import Iterable, Sequence
from itertools import count

from channels.channel import Permit, always
from service.common.reasons import Text
from service.common.timing import Deadline
from service.context.log import PassLog
from service.context.view import View
from service.context.wiring import Services
from service.models.gateway import Gateway
from service.store.events import Event, Mention
from service.store.ledger import Decision, ledger_entry
from service.store.outbox import State, Work, save_work
from service.store.pause import pause_in
from service.store.protocol import Claim, Store, Write

_SHARE_FOR_TRIAGE = 0.15
_TRIAGE_ENDS_BY = 0.45


class Pass(View):
    def __init__(
        self, services: Services, store: Store, lease: Claim, dry_run: bool, stop: threading.Event
    ) -> None:
        super().__init__(services, store)
        self.id = lease.token
        self.dry_run = dry_run
        self.stop = stop
        self.log = PassLog(services.redact)
        self.models = Gateway(self, self.log, services.redact)
        self.took_lease = False
        self.holds_lease: Permit = always
        self.first_names: dict[str, str] = {}
        self.first_channel_names: dict[str, str] = {}
        self._lease = lease
        self._started = time.monotonic()
        self._serial = count()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def is_paused(self) -> bool:
        """Read anew each time, and past any overlay. A dry run shows what a resume would bring."""
        return not self.dry_run and pause_in(self.services.store).is_on

    def first_name(self, source: str) -> str:
        """What a source's items are filed under, whatever it has been renamed to."""
        return self.first_names.get(source, source)

    def deadline(self, share: float) -> Deadline:
        """When this share of `pass_seconds` is spent."""
        return Deadline(self._started + share * self.settings.pass_seconds, self.stop)

    def triage_deadline(self) -> Deadline:
        """For the light model, which must leave time for search and writing."""
        share = self.elapsed / self.settings.pass_seconds + _SHARE_FOR_TRIAGE
        return self.deadline(min(share, _TRIAGE_ENDS_BY))

    def commit(self, writes: Iterable[Write], decisions: Sequence[Decision] = ()) -> None:
        """Write atomically. Raises `Conflict` once the lease is lost."""
        seconds = self.settings.retention_seconds
        entries = [
            ledger_entry(decision, self.now, f"{self.id[:8]}-{next(self._serial):07}", seconds)
            for decision in decisions
        ]
        self.store.commit([*writes, *entries], self._lease)
        self.log.decisions += decisions

    def saving(self, work: Work) -> list[Write]:
        return save_work(work, self.settings.retention_seconds)

    def outdated(self, post: Work) -> Work:
        """Its footer has changed, so it awaits an edit where its channel can make one."""
        can_edit = self.services.channels[post.channel].can_edit
        return post.to(State.STALE if can_edit else State.SENT, since=self.now)

    def decision(
        self,
        channel: str | None,
        event: Event,
        outcome: str,
        reason: Text,
        mention: Mention | None = None,
    ) -> Decision:
        mention, category = mention or event.lead, self.category(event)
        return Decision(
            at=self.timestamp,
            channel=channel,
            source=mention.source,
            title=mention.title,
            event=event.id or None,
            category=category.name if category else None,
            outcome=outcome,
            reason=reason,
        )

    def held_or_ended(self, before: Work, work: Work, event: Event) -> list[Decision]:
        """If it has a new reason to be."""
        if not work.reason or work.reason == before.reason:
            return []
        outcome = "held" if work.state == State.PENDING else work.state.value
        return [self.decision(work.channel, event, outcome, work.reason)]

    def eventless_decision(
        self, title: str, outcome: str, reason: Text, source: str = "", work: Work | None = None
    ) -> Decision:
        """About an item that joined no event, or about work whose event is lost."""
        return Decision(
            at=self.timestamp,
            channel=work.channel if work else None,
            source=source,
            title=title,
            event=work.event if work else None,
            category=None,
            outcome=outcome,
            reason=reason,
        )
