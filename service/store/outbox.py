"""What each channel still owes its readers, and what it has sent."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from channels.message import Message
from service.common.reasons import Text
from service.store.digests import DIGEST_PREFIX
from service.store.events import Mention
from service.store.protocol import AddMember, RemoveMember, Store, Write
from service.store.table import Table


class State(StrEnum):
    PENDING = "pending"
    WRITTEN = "written"
    SENDING = "sending"
    DOUBTED = "doubted"
    """A send had no clear outcome, and is still to be looked for."""
    SENT = "sent"
    STALE = "stale"
    """Sent, and still to be edited."""
    UNKNOWN = "unknown"
    BASELINE = "baseline"
    FILTERED = "filtered"
    EXPIRED = "expired"
    FAILED = "failed"
    MERGED = "merged"
    DISMISSED = "dismissed"


_NEXT_STATES = {
    "pending": "written baseline filtered expired dismissed merged",
    "written": "sending sent filtered expired dismissed merged",
    "sending": "written sent doubted failed merged",
    "doubted": "written sent unknown merged",
    "sent": "stale merged",
    "stale": "sent merged",
    "unknown": "sent dismissed merged",
    "failed": "written sent dismissed merged",
    "baseline": "dismissed merged",
    "filtered": "dismissed merged",
    "expired": "dismissed merged",
    "dismissed": "sent merged",
    "merged": "",
}
"""An event gets another chance as new work. Merged work that has posted a part counts as sent."""
UNFINISHED = (State.PENDING, State.WRITTEN, State.SENDING, State.DOUBTED, State.STALE)
_TOLD = (*UNFINISHED[1:], State.SENT, State.UNKNOWN)
BARE_KEY = "bare"
"""The index of the posts that are to be searched again: work ids, by `revise_after`."""
WATCH_PREFIX = "watch:"
"""With a title's key, it stands in a hit's work where a post's has its event."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Hit:
    """A title that has a watched word."""

    group: str
    mentions: tuple[Mention, ...]
    """Where it was listed when it was first seen, the best rank first."""
    event: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Work:
    """One event's way to one channel, or one digest's or hit's."""

    channel: str
    event: str
    since: float
    state: State = State.PENDING
    reason: Text = ""
    """Why it is held, or why it ended."""
    hold: str = ""
    """Changes when the ledger should hear of `reason` again."""
    headline: str = ""
    """The title that it was selected under."""
    score: Text = ""
    """As it stood then."""
    writing: Text = ""
    """How its text came about."""
    interest: str | None = None
    """A model's answer to whether it suits the channel's `interests`."""
    notice: Text = ""
    """The climb that it announces, if it is a notice about a post."""
    noticed: bool = False
    reply_to: str = ""
    """The event whose post it answers."""
    address: str = ""
    """Where it was sent."""
    first_sighting: bool = False
    """It comes only from sources never read before, and awaits the first-pass cap."""
    showcase: bool = False
    """It won a first-pass place, so its score does not matter."""
    forced: bool = False
    """The operator wants it posted, whatever the rules say."""
    waits: int = 0
    """Passes that chose it, and then ran out of time or could not search."""
    place: int = 0
    """Its turn among the messages written with it."""
    rejections: int = 0
    doubts: int = 0
    """Its sends that had no clear outcome."""
    doubted_at: float = 0
    after_id: int | None = None
    """The chat's last known post when the send began."""
    written_at: float = 0
    message: Message | None = None
    post_ids: tuple[str, ...] = ()
    """One for each part delivered; "" for a part that may not have been."""
    revise_after: float = 0
    """When to search again, if a failed search left it bare."""
    revision: Text = ""
    """Why its text has changed, until the post shows that."""
    hit: Hit | None = None
    batch: str = ""
    """The id of the message that it shares with other work, once that may have left."""
    before_dismissal: "Work | None" = None
    """What an undo brings back. Release 67734d6 did not keep it."""
    before_merge: tuple["Work", ...] = ()
    """The work of the events that were merged, each under one of its titles, for a split."""

    def to(self, state: State, **changes: Any) -> "Work":
        """The only way to another state. Raises `ValueError` for a step that does not exist."""
        if state != self.state and state not in _NEXT_STATES[self.state].split():
            raise ValueError(f"work cannot go from {self.state} to {state}")
        return replace(self, state=state, **changes)

    @property
    def id(self) -> str:
        return work_id(self.channel, self.subject)

    @property
    def subject(self) -> str:
        """What the channel's indexes list it as."""
        return f"{self.event}+notice" if self.notice else self.event

    @property
    def is_digest(self) -> bool:
        return self.event.startswith(DIGEST_PREFIX)

    @property
    def is_untried(self) -> bool:
        """It is written, and no destination has seen its message, so that may still change."""
        has_left = self.batch or self.doubts or self.rejections or self.post_ids
        return self.state == State.WRITTEN and not has_left

    @property
    def has_left(self) -> bool:
        """Readers have seen it, or may have."""
        return bool(self.post_ids) or self.state in (State.SENDING, State.DOUBTED, State.UNKNOWN)

    @property
    def is_missed(self) -> bool:
        """It was refused or given up on, so some of it has certainly not arrived."""
        is_refused = self.state == State.WRITTEN and self.rejections > 0
        return is_refused or self.state in (State.FAILED, State.EXPIRED)

    @property
    def attempt(self) -> str:
        """For a form to say which outcome the operator was looking at."""
        return f"{self.state}@{self.written_at or self.since:.3f}"

    def afresh(self, since: float) -> "Work":
        """Pending, with nothing written."""
        return Work(
            channel=self.channel,
            event=self.event,
            since=since,
            forced=self.forced,
            before_merge=self.before_merge,
        )

    @property
    def is_open(self) -> bool:
        """The operator may still post or dismiss it."""
        is_out = self.post_ids or self.state in (State.SENDING, State.DOUBTED, State.MERGED)
        return not is_out or self.state in (State.UNKNOWN, State.FAILED)

    @property
    def is_told(self) -> bool:
        """Or on its way."""
        return self.state in _TOLD

    @property
    def is_revisable(self) -> bool:
        """An edit reaches only a post's last part."""
        is_sent = self.state in (State.SENT, State.STALE)
        return bool(self.revise_after) and is_sent and len(self.post_ids) == 1


WORK = Table("work", Work, cached=1000)
BATCHES = Table("batch", tuple[str, ...])
"""The subjects in each batch, in order."""


def work_id(channel: str, event: str) -> str:
    return f"{channel}:{event}"


def save_work(work: Work, seconds: int) -> list[Write]:
    queue = queue_key(work.channel)
    return [
        WORK.put(work.id, work, seconds),
        AddMember(queue, work.subject, work.since, seconds)
        if work.state in UNFINISHED
        else RemoveMember(queue, work.subject),
        *([AddMember(BARE_KEY, work.id, work.revise_after, seconds)] if work.is_revisable else []),
    ]


def rebatching(store: Store, moves: Iterable[tuple[Work, str]], seconds: int) -> list[Write]:
    """Each work's place in its batch goes to another subject; with "", the batch goes without."""
    batches: dict[str, tuple[str, ...]] = {}
    for work, subject in moves:
        if work.batch and subject != work.subject:
            listed = batches.get(work.batch, BATCHES.get(store, work.batch) or ())
            renamed = (subject if member == work.subject else member for member in listed)
            batches[work.batch] = tuple(filter(None, renamed))
    return [BATCHES.put(batch, subjects, seconds) for batch, subjects in batches.items()]


def unfinished_work(store: Store, channel: str, prefix: str = "") -> list[Work]:
    """Oldest first."""
    events = [event for event, _ in store.members(queue_key(channel)) if event.startswith(prefix)]
    return list(work_for(store, [channel], events).values())


def work_for(store: Store, channels: Iterable[str], events: list[str]) -> dict[str, Work]:
    return WORK.load(store, (work_id(channel, event) for channel in channels for event in events))


def mark_key(channel: str) -> str:
    """Set once the channel has had its first pass."""
    return f"channel:{channel}"


def posts_key(channel: str) -> str:
    """The index of a channel's posted events, by time."""
    return f"posts:{channel}"


def queue_key(channel: str) -> str:
    """The index of a channel's unfinished events, by age."""
    return f"queue:{channel}"
