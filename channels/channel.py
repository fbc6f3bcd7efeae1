from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from channels.message import Message

LONGEST_WAIT_SECONDS = 86_400


class ChannelError(Exception):
    """Its message and its fix are templates for the `values`, so that they can be translated."""

    code = "send_failed"

    def __init__(self, template: str, /, fix: str = "", code: str = "", **values: object) -> None:
        self.code, self.template, self.fix, self.values = code or self.code, template, fix, values
        text = ": ".join(filter(None, (template, fix)))
        super().__init__(text.format(**values) if values else text)


class SendError(ChannelError):
    """A part was not confirmed. The subclass says what may be done about it."""


class NotSent(SendError):
    """The destination took nothing and cannot take anything now. Sending again is safe."""

    code = "not_sent"

    def __init__(self, template: str, /, wait: float | None = None, **details: Any) -> None:
        super().__init__(template, **details)
        self.retry_after_seconds = wait and min(wait, LONGEST_WAIT_SECONDS)


class Unusable(NotSent):
    """It will stay so until the operator acts. The message names the fix."""


class Contested(Unusable):
    """Another program gets what people say to the bot."""


class Moved(NotSent):
    def __init__(self, place: str) -> None:
        super().__init__("the chat has moved to {place}", place=place)
        self.place = place


class Rejected(SendError):
    """The destination refused this part, and may well take others."""

    code = "rejected"


class Unexplained(Rejected):
    """In words that we do not know, so the fault may as well be the chat's."""


class OutcomeUnknown(SendError):
    """The part may have arrived. Sending again could double it."""

    code = "no_clear_answer"


class CannotTell(ChannelError):
    """There is no way to find out whether a part arrived. The message says why."""


@dataclass(frozen=True)
class Receipt:
    post_id: str
    counts_up: bool = False
    """The ids there are consecutive numbers, so a later post can be looked for."""


@dataclass(frozen=True)
class Trail:
    """The ids that are known around a send whose outcome is not."""

    before: int | None
    after: int | None
    """Of a post that was sent later."""
    others: tuple[int, ...]


Permit = Callable[[], bool]
"""Asked at the last moment before anything leaves."""


def always() -> bool:
    return True


class Channel(Protocol):
    @property
    def address(self) -> str:
        """Channels with one address share one pace."""

    @property
    def seconds_between_posts(self) -> float: ...

    @property
    def can_edit(self) -> bool: ...

    @property
    def patience_seconds(self) -> float:
        """How long a failing `ping` is believed, where a healthy destination might fail it."""

    def render(self, message: Message) -> list[str]:
        """The parts to send, the same each time, so that a send can resume."""

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        """Deliver one part. Raises only `SendError`."""

    def ping(self, is_thorough: bool, permit: Permit = always) -> None:
        """Shows nothing. Raises `SendError` unless it is answered, if only by a refusal."""

    def require_findable(self, trail: Trail) -> None:
        """Raises `CannotTell` if `find` is sure to. It calls no one."""

    def find(self, part: str, trail: Trail, permit: Permit = always) -> Receipt | None:
        """A part that may have arrived; None if it did not. Raises `CannotTell` or `SendError`."""

    def link_to(self, post_id: str) -> str:
        """A post's address on the web; "" if it has none."""

    def at(self, place: str) -> "Channel":
        """The same destination, where it has `Moved` to."""

    def edit(self, post_id: str, part: str) -> None:
        """Replace a part silently, where that is possible. Safe to repeat."""


def unreachable(whom: str, cause: str, fix: str) -> NotSent:
    template = "{whom} cannot be reached ({cause})"
    return NotSent(template, code="unreachable", fix=fix, whom=whom, cause=cause)


def long_wait(whom: str, code: str = "") -> NotSent:
    return NotSent(
        "{whom} asks to wait a day or more; the next try is in a day",
        LONGEST_WAIT_SECONDS,
        code=code,
        whom=whom,
    )


def unanswered(whom: str, cause: str) -> OutcomeUnknown:
    return OutcomeUnknown("no clear answer from {whom} ({cause})", whom=whom, cause=cause)
