from math import inf
from typing import Self

from channels.channel import CannotTell, Permit, Receipt, Trail, always


class OneWay:
    """The rest of the contract, for a destination whose posts are out of reach once sent."""

    can_edit = False
    patience_seconds = inf

    def ping(self, is_thorough: bool, permit: Permit = always) -> None:
        """None is needed where a send begins with one, as mail does with its greeting and login."""

    def require_findable(self, trail: Trail) -> None:
        raise CannotTell("this kind of channel cannot be read back")

    def find(self, part: str, trail: Trail, permit: Permit = always) -> Receipt | None:
        self.require_findable(trail)
        return None

    def link_to(self, post_id: str) -> str:
        return ""

    def at(self, place: str) -> Self:
        return self

    def edit(self, post_id: str, part: str) -> None:
        """What is sent stays."""
