"""Invented titles on two hot lists."""

from itertools import count
from random import Random
from string import ascii_lowercase

from tests.world.world import World

_CHARACTERS = [chr(code) for code in range(0x5000, 0x6000)]
_RESPONSE = "官方回应"
# Each @name costs three of the hundred entities that one message may hold.
_NAMES_IN_A_LONG_TITLE = 66


class Newsroom:
    """No word is in two titles, so a post's words tell which title it is of."""

    def __init__(self, world: World, random: Random) -> None:
        self._world = world
        self._random = random
        self._turns = count()
        self._names: set[str] = set()
        self._unechoed: list[str] = []
        self.titles: list[str] = []
        """All that were ever listed."""
        self.originals: dict[str, str] = {}
        """For each follow-up, the title whose post it should answer."""
        self.turn()

    def turn(self) -> None:
        """Replace the lists: new titles, one that stays, and a posted one that spreads."""
        turn, staying = next(self._turns), self.titles[-1:]
        plain = ["".join(self._random.choices(_CHARACTERS, k=12)) for _ in range(2)]
        fresh = [*plain, self._long_title()] if turn % 4 == 1 else [*plain]
        posted = set(self._world.telegram.headlines())
        echoed = [title for title in self._unechoed if title in posted][-1:]
        if echoed and turn % 3 == 2:
            fresh.append(_RESPONSE + echoed[0])
            self.originals[fresh[-1]] = echoed[0]
        self._unechoed = [title for title in self._unechoed[-8:] if title not in echoed] + plain
        self.titles += fresh
        self._world.hot_list(*fresh, *staying)
        # A second list's mention has the post's footer edited.
        self._world.hot_list(*(echoed or plain[:1]), name="other")

    def _long_title(self) -> str:
        names: list[str] = []
        while len(names) < _NAMES_IN_A_LONG_TITLE:
            name = "@" + "".join(self._random.choices(ascii_lowercase, k=5))
            if name not in self._names:
                self._names.add(name)
                names.append(name)
        return " ".join(names)
