"""Invented titles on two hot lists."""

import re
from itertools import count
from random import Random
from string import ascii_lowercase

from tests.world.telegram import CHANNEL, Post
from tests.world.world import World

WATCHED = "盯"
_CHARACTERS = [chr(code) for code in range(0x5000, 0x6000)]
_RESPONSE = "官方回应"
# Each @name costs three of the hundred entities that one message may hold.
_NAMES_IN_A_LONG_TITLE = 66
_PART_NUMBER = re.compile(r"\(\d+/\d+\)\n")
_BETWEEN_POSTS = "\n\n──────────\n\n"


def headlines_in(message: Post) -> list[str]:
    """Of each post or hit that it holds."""
    text = _PART_NUMBER.sub("", message.text)
    if hits := re.findall(r"^• (.+?) · ", text, re.M):
        return hits
    return [post.partition("\n")[0] for post in text.split(_BETWEEN_POSTS)]


class Newsroom:
    """No word is in two titles, so a post's words tell which title it is of."""

    def __init__(self, world: World, random: Random) -> None:
        self._world = world
        self._random = random
        self._turns = count()
        self._names: set[str] = set()
        self._unechoed: list[str] = []
        self.titles: list[str] = []
        """All that were ever listed, and are owed a post."""
        self.hits: list[str] = []
        """Those below `top`, which are owed a line in a watch message."""
        self.originals: dict[str, str] = {}
        """For each follow-up, the title whose post it should answer."""
        self.turn()

    def turn(self) -> None:
        """Replace the lists: new titles, one that stays, and a posted one that spreads."""
        turn, staying = next(self._turns), self.titles[-1:]
        plain = [self._plain_title() for _ in range(2)]
        if is_watched := "watch" in self._world.channel:
            plain[0] += WATCHED  # its post must stand in for its hit
        fresh = [*plain, self._long_title()] if turn % 4 == 1 else [*plain]
        posted = {line for p in self._world.telegram.posts_in(CHANNEL) for line in headlines_in(p)}
        echoed = [title for title in self._unechoed if title in posted][-1:]
        if echoed and turn % 3 == 2:
            fresh.append(_RESPONSE + echoed[0])
            self.originals[fresh[-1]] = echoed[0]
        self._unechoed = [title for title in self._unechoed[-8:] if title not in echoed] + plain
        self.titles += fresh
        self._world.hot_list(*fresh, *staying)
        # A second list's mention has the post's footer edited.
        self._world.hot_list(*(echoed or plain[:1]), name="other")
        if is_watched:
            hits = [self._plain_title() + WATCHED for _ in range(self._random.randint(1, 3))]
            self.hits += hits
            self._world.hot_list(self.titles[0], *self.hits[-4:], name="deep", top=1)

    def _plain_title(self) -> str:
        return "".join(self._random.choices(_CHARACTERS, k=12))

    def _long_title(self) -> str:
        names: list[str] = []
        while len(names) < _NAMES_IN_A_LONG_TITLE:
            name = "@" + "".join(self._random.choices(ascii_lowercase, k=5))
            if name not in self._names:
                self._names.add(name)
                names.append(name)
        return " ".join(names)
