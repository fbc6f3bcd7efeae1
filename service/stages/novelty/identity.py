"""Which of a feed's entries it has listed before. Pure.

No one field can be trusted: links are signed, guids reused, dates stamped at each fetch, and titles
and texts edited. So each field is a witness, and a known entry can be only one of those listed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from service.stages.novelty.likeness import Pair, Verdict
from service.stages.novelty.traits import WITNESSES, Clue, clues_of, shared_clues, testimony
from service.store.entries import Known, Traits

# Bounds the work where a thousand entries share a value.
_RIVALS_PER_CLUE = 4
# Fewer may be a feed's daily columns, which are replaced together.
_LEAST_CHURNED = 4


def recognise(
    listed: Sequence[Traits], known: Sequence[Known], now: float, guid_decides: bool = False
) -> dict[Traits, Known | None]:
    """For each entry, the known one that it is. One that is listed twice is left out once."""
    if guid_decides:
        by_guid = {old.traits.guid: old for old in known}
        return {entry: by_guid.get(entry.guid) for entry in {e.guid: e for e in listed}.values()}
    unchanged = {old.traits: old for old in known}
    distinct = set(_distinct(sorted(listed, key=lambda entry: entry not in unchanged)))
    found = {entry: unchanged.get(entry) for entry in listed if entry in distinct}
    free = set(known) - set(found.values())
    doubtful: dict[Traits, Pair] = {}
    pairs = _pairs(found, known, now) if free and None in found.values() else ()
    for pair in sorted(pairs, key=attrgetter("strength"), reverse=True):
        if pair.verdict and pair.old in free and not (found[pair.entry] or pair.entry in doubtful):
            free.remove(pair.old)
            if pair.verdict is Verdict.SAME:
                found[pair.entry] = pair.old
            else:
                doubtful[pair.entry] = pair
    churned = _churned(found | {e: pair.old for e, pair in doubtful.items()}) if doubtful else set()
    return found | {entry: pair.old for entry, pair in doubtful.items() if pair.differ <= churned}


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


def _pairs(found: dict[Traits, Known | None], known: Sequence[Known], now: float) -> Iterator[Pair]:
    shared = shared_clues(found) | shared_clues(old.traits for old in known if old.is_listed)
    # A guid or link that once stood for another entry does not vouch for a third title.
    past = shared_clues(old.traits for old in known)
    shared |= {clue for clue in past if len(clue) == 2 and clue[0] in WITNESSES}
    # An entry that another has replaced does not come back: its text does, as news.
    latest = {(old.traits.wording, old.traits.link): old for old in known}
    holders: defaultdict[Clue, list[Known]] = defaultdict(list)
    taken = set(found.values())
    for old in known:
        is_replaced = not old.is_listed and latest[old.traits.wording, old.traits.link] != old
        for clue in clues_of(old.traits) if old not in taken else ():
            if not is_replaced or clue[0] in ("guid", "date"):
                holders[clue].append(old)
    for entry in (entry for entry, old in found.items() if old is None):
        rivals = (old for clue in clues_of(entry) for old in holders[clue][-_RIVALS_PER_CLUE:])
        yield from (Pair(entry, old, shared, now) for old in dict.fromkeys(rivals))


def _churned(found: dict[Traits, Known | None]) -> set[str]:
    """The fields that most entries have changed at once, and which therefore prove nothing."""
    fields = (field for e, old in found.items() if old for field in testimony(e, old.traits))
    votes = Counter((name, ours != theirs) for name, ours, theirs in fields)
    return {n for n in WITNESSES if votes[n, True] >= max(_LEAST_CHURNED, votes[n, False] + 1)}
