"""Which of a feed's entries it has listed before. Pure.

No one field can be trusted: links are signed, guids reused, dates stamped at each fetch, and titles
and texts edited. So each field is a witness, and a known entry can be only one of those listed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from math import sqrt
from operator import itemgetter

from scrapers.item import Item
from scrapers.links import clean_link
from service.common.titles import normalise
from service.events.conflicts import Conflict, conflict
from service.events.developments import without_tolls
from service.events.tokens import terms_of
from service.stages.novelty.keys import bare
from service.store.entries import Known, Traits
from service.store.table import fingerprint

Clue = tuple[str, ...]
"""A field's name and value, and the title's wording if it counts only under that title."""

_WITNESSES = ("guid", "link", "page", "date", "text")
_FINGERPRINT_LENGTH, _TITLE_LENGTH = 10, 120
# Bounds the work where a thousand entries share a value.
_RIVALS_PER_CLUE = 4
# The share of two titles' terms from which they tell of one thing, and say the same of it.
_RELATED_FROM, _REWORDED_FROM = 0.1, 0.35


class _Verdict(IntEnum):
    OTHER = 0
    DOUBTFUL = 1
    """Another entry, unless most of the feed has changed in that way at once."""
    SAME = 2


def traits_of(item: Item) -> Traits:
    guid = bare(clean_link(item.guid)) or item.guid
    link = item.relative_url or bare(item.url)
    page = link.partition("#")[0].partition("/")[2]
    date = f"{item.published.timestamp():.0f}" if item.published else ""
    values = (guid, link, page, date, item.description, normalise(item.title))
    marks = (value and fingerprint(value)[:_FINGERPRINT_LENGTH] for value in values)
    return Traits._make((*marks, item.title[:_TITLE_LENGTH]))


def recognise(
    listed: Sequence[Traits], known: Sequence[Known], guid_decides: bool = False
) -> dict[Traits, Known | None]:
    """For each entry, the known one that it is. One that is listed twice is left out once."""
    if guid_decides:
        by_guid = {old.traits.guid: old for old in known}
        return {entry: by_guid.get(entry.guid) for entry in {e.guid: e for e in listed}.values()}
    unchanged = {old.traits: old for old in known}
    distinct = set(_distinct(sorted(listed, key=lambda entry: entry not in unchanged)))
    found = {entry: unchanged.get(entry) for entry in listed if entry in distinct}
    free = set(known) - set(found.values())
    if not (free and None in found.values()):
        return found
    shared = _shared(found) | _shared(old.traits for old in known if old.is_listed)
    # A guid or link that once stood for another title does not vouch for a third.
    shared |= {clue for clue in _shared(old.traits for old in known) if len(clue) == 2}
    changed = [entry for entry, old in found.items() if old is None]
    pairs = list(_pairs(changed, [old for old in known if old in free], shared))
    doubtful: dict[Traits, Known] = {}
    for (verdict, *_), entry, old in sorted(pairs, key=itemgetter(0), reverse=True):
        if old in free and not (found[entry] or entry in doubtful):
            free.remove(old)
            if verdict is _Verdict.SAME:
                found[entry] = old
            else:
                doubtful[entry] = old
    churned = _churned([(entry, old) for entry, old in (found | doubtful).items() if old])
    excused = {*churned, "text"}  # which any entry may have edited
    return found | {e: old for e, old in doubtful.items() if _differing(e, old.traits) <= excused}


def _churned(pairs: Sequence[tuple[Traits, Known]]) -> set[str]:
    """The fields that most entries have changed at once, and which therefore prove nothing."""
    votes = Counter((name, a != b) for e, old in pairs for name, a, b in _testimony(e, old.traits))
    return {name for name in _WITNESSES if votes[name, True] > max(1, votes[name, False])}


def _distinct(entries: Iterable[Traits]) -> Iterator[Traits]:
    listed: set[Clue] = set()
    for e in entries:
        selves: set[Clue] = {(e.wording, "link", e.link, e.date, e.text)}
        if e.guid:
            selves.add((e.wording, "guid", e.guid, e.link))
        if e.date and e.text:
            selves.add((e.wording, "date", e.date, e.text))
        if listed.isdisjoint(selves):
            listed |= selves
            yield e


def _clues(entry: Traits) -> Iterator[Clue]:
    yield "wording", entry.wording
    for name in _WITNESSES:
        if value := getattr(entry, name):
            yield from ((name, value), (name, value, entry.wording))


def _shared(entries: Iterable[Traits]) -> set[Clue]:
    """What several entries have identifies none of them."""
    uses = Counter(clue for entry in entries for clue in _clues(entry))
    return {clue for clue, count in uses.items() if count > 1}


def _pairs(
    entries: Iterable[Traits], known: Iterable[Known], shared: set[Clue]
) -> Iterator[tuple[tuple[float, ...], Traits, Known]]:
    """Each that may be one entry, with how surely."""
    holders: defaultdict[Clue, list[Known]] = defaultdict(list)
    for old in known:
        for clue in _clues(old.traits):
            holders[clue].append(old)
    for entry in entries:
        rivals = (old for clue in _clues(entry) for old in holders[clue][-_RIVALS_PER_CLUE:])
        for old in dict.fromkeys(rivals):
            is_namesake = entry.wording == old.traits.wording
            agree = _agreeing(entry, old.traits, shared, (entry.wording,) * is_namesake)
            differ = _differing(entry, old.traits)
            if is_namesake:
                verdict = _under_one_title(entry, old, agree, differ, shared)
            else:
                verdict = _under_two_titles(entry, old.traits, agree, differ)
            if verdict:
                yield (verdict, is_namesake, len(agree) - len(differ), old.left_at), entry, old


def _testimony(entry: Traits, old: Traits) -> Iterator[tuple[str, str, str]]:
    """A field that is missing on either side says nothing."""
    values = ((name, getattr(entry, name), getattr(old, name)) for name in _WITNESSES)
    return filter(all, values)


def _agreeing(entry: Traits, old: Traits, shared: set[Clue], scope: Clue) -> set[str]:
    alike = ((name, ours) for name, ours, theirs in _testimony(entry, old) if ours == theirs)
    return {name for name, value in alike if (name, value, *scope) not in shared}


def _differing(entry: Traits, old: Traits) -> set[str]:
    return {name for name, ours, theirs in _testimony(entry, old) if ours != theirs}


def _under_one_title(
    entry: Traits, old: Known, agree: set[str], differ: set[str], shared: set[Clue]
) -> _Verdict:
    is_only_one = ("wording", entry.wording) not in shared
    if agree & {"guid", "link", "page"} or (is_only_one and not (entry.link or old.traits.link)):
        is_recast = "date" in differ and ("text" in differ or not old.is_listed)
        is_front_page = ("link", entry.link) in shared and "guid" not in agree
        if not (is_recast and (differ & {"guid", "page"} or is_front_page)):
            return _Verdict.SAME
    elif agree and not differ & {"date", "text"}:
        return _Verdict.SAME
    elif differ >= {"date", "text"}:
        return _Verdict.OTHER
    return _Verdict.DOUBTFUL if old.is_listed and (agree or is_only_one) else _Verdict.OTHER


def _under_two_titles(entry: Traits, old: Traits, agree: set[str], differ: set[str]) -> _Verdict:
    # A page is a part of its link, and a guid may be no more than that link.
    echoes = {"page", "guid"} if (entry.guid, old.guid) == (entry.link, old.link) else {"page"}
    agree, differ = agree - echoes, differ - echoes
    if agree & {"guid", "link"}:
        if len(agree) > max(1, len(differ)):
            return _Verdict.SAME
    elif agree != {"date", "text"}:
        return _Verdict.OTHER
    strictly = bool(differ & {"guid", "link"})
    return _Verdict.SAME if _is_retitling(entry.title, old.title, strictly) else _Verdict.OTHER


def _is_retitling(title: str, old: str, strictly: bool) -> bool:
    ours, theirs = set(terms_of(title)), set(terms_of(old))
    overlap = len(ours & theirs) / (sqrt(len(ours) * len(theirs)) or 1)
    clash = conflict(without_tolls(title), without_tolls(old), same_list=strictly)
    if strictly:
        return overlap >= _REWORDED_FROM and not clash
    return overlap >= _RELATED_FROM and clash is not Conflict.DATES
