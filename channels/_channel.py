from typing import Protocol

from channels._message import Message


class SendError(Exception):
    """A part was not confirmed. The subclass says what may be done about it."""


class NotSent(SendError):
    """The destination took nothing and cannot take anything now. Sending again is safe."""

    def __init__(self, cause: str, retry_after_seconds: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after_seconds = retry_after_seconds


class Rejected(SendError):
    """The destination refused this part, and may well take others."""


class OutcomeUnknown(SendError):
    """The part may have arrived. Sending again could double it."""


class Channel(Protocol):
    @property
    def address(self) -> str:
        """Channels with one address share one pace."""

    @property
    def seconds_between_posts(self) -> float: ...

    def render(self, message: Message) -> list[str]:
        """The parts to send, the same each time, so that a send can resume."""

    def send(self, part: str, reply_to: str = "") -> str:
        """Deliver one part and return its id there. Raises only `SendError`."""

    def edit(self, post_id: str, part: str) -> None:
        """Replace a part silently, where that is possible. Safe to repeat."""
