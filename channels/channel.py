from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from channels.message import Message


class SendError(Exception):
    """A part was not confirmed. The subclass says what may be done about it."""


class NotSent(SendError):
    """The destination took nothing and cannot take anything now. Sending again is safe."""

    def __init__(self, cause: str, retry_after_seconds: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after_seconds = retry_after_seconds


class Unusable(NotSent):
    """It will stay so until the operator acts. The message names the fix."""


class Moved(NotSent):
    def __init__(self, place: str) -> None:
        super().__init__(f"the chat has moved to {place}")
        self.place = place


class Rejected(SendError):
    """The destination refused this part, and may well take others."""


class Unexplained(Rejected):
    """In words that we do not know, so the fault may as well be the chat's."""


class OutcomeUnknown(SendError):
    """The part may have arrived. Sending again could double it."""


class CannotTell(Exception):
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

    def render(self, message: Message) -> list[str]:
        """The parts to send, the same each time, so that a send can resume."""

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        """Deliver one part. Raises only `SendError`."""

    def find(self, part: str, trail: Trail, permit: Permit = always) -> Receipt | None:
        """A part that may have arrived; None if it did not. Raises `CannotTell` or `SendError`."""

    def link_to(self, post_id: str) -> str:
        """A post's address on the web; "" if it has none."""

    def at(self, place: str) -> "Channel":
        """The same destination, where it has `Moved` to."""

    def edit(self, post_id: str, part: str) -> None:
        """Replace a part silently, where that is possible. Safe to repeat."""
