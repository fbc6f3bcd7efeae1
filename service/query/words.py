"""The words of a question, read and matched as keywords are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from scrapers.text import one_line
from service.common.reasons import Invalid
from service.editorial.patterns import Allowance, Pattern, Patterns
from service.editorial.terms import Sought, TermReader, mark_of, quoted

MOST_CHARACTERS = 200
_SECONDS_FOR_PATTERNS = 2
_TERM = re.compile(
    r"""(?P<mark>[+!＋！]?)(?:
        (?P<pattern>[/／].+?[/／][a-zA-Z]*)(?=[ ,，、]|$)
        | ["“”](?P<phrase>[^"“”]+)["“”]
        | [\#《「【](?P<topic>[^\#》」】]+)[\#》」】](?=[ ,，、]|$)
        | (?P<word>[^ ,，、]+)
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Words:
    text: str
    wanted: tuple[Sought, ...]
    """One title must have them all."""
    unwanted: tuple[Sought, ...]
    """No title of the event may have one."""

    @classmethod
    def read(cls, text: str) -> "Words":
        """Raises `Invalid`."""
        if len(text) > MOST_CHARACTERS:
            raise Invalid("the words may have at most {n} characters", n=MOST_CHARACTERS)
        text, reader = one_line(text), TermReader()
        terms = [
            (mark_of(term["mark"]) == "!", reader.read(term[term.lastgroup or 0]).sought)
            for term in _TERM.finditer(text)
        ]
        if not (wanted := tuple(sought for is_unwanted, sought in terms if not is_unwanted)):
            raise Invalid("give a word to look for")
        return cls(text, wanted, tuple(sought for is_unwanted, sought in terms if is_unwanted))

    @property
    def are_plain(self) -> bool:
        return not self.unwanted and all(isinstance(term, str) for term in self.wanted)

    def among(self, titles: Mapping[str, str]) -> dict[str, list[bool]]:
        """The events that match, and whether each of their titles has the words.

        `titles` has each event's, made `plain`, on a line each. Raises `Invalid`.
        """
        terms = (*self.wanted, *self.unwanted)
        words = [term for term in terms if isinstance(term, str)]
        patterns = Patterns(tuple(term for term in terms if isinstance(term, Pattern)))
        allowance = Allowance(_SECONDS_FOR_PATTERNS)

        def found_in(title: str) -> set[Sought]:
            if (search := patterns.search(title, allowance)).slow:
                raise Invalid("{word} takes too long; simplify it", word=quoted(search.slow))
            return {*search.found, *(word for word in words if word in title)}

        sieve = next((term for term in self.wanted if isinstance(term, str)), "")
        matches = {}
        for event_id in (event_id for event_id, lines in titles.items() if sieve in lines):
            found = list(map(found_in, titles[event_id].split("\n")))
            have_them = [terms.issuperset(self.wanted) for terms in found]
            if any(have_them) and all(terms.isdisjoint(self.unwanted) for terms in found):
                matches[event_id] = have_them
        return matches
