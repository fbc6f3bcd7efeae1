from typing import Self

from channels.channel import CannotTell, Permit, Receipt, Trail, always


class OneWay:
    """The rest of the contract, for a destination whose posts are out of reach once sent."""

    can_edit = False

    def find(self, part: str, trail: Trail, permit: Permit = always) -> Receipt | None:
        raise CannotTell("this kind of channel cannot be read back")

    def link_to(self, post_id: str) -> str:
        return ""

    def at(self, place: str) -> Self:
        return self

    def edit(self, post_id: str, part: str) -> None:
        """What is sent stays."""
