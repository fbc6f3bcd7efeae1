"""Moves what is stored about a channel or a source to its new name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from service.common.paging import pages
from service.context.run import Pass
from service.operator.members import configured_roster, roster_from_ledger
from service.store.digests import EDITION_INDEX
from service.store.events import EVENT_INDEX, EVENTS
from service.store.outbox import BARE_KEY, WORK, mark_key, posts_key, queue_key, work_for
from service.store.protocol import AddMember, Delete, Put, Renew, Write
from service.store.roster import ROSTER, ROSTER_ID, Renames, Roster, succession
from service.store.sources import CHECKPOINTS, HEALTH, SOURCE_SECONDS, checkpoint_id, health_id

_EVENTS_PER_COMMIT = 1000


def follow_renames(run: Pass) -> None:
    """Before anything else reads or writes under a name."""
    stored = ROSTER.get(run.store, ROSTER_ID)
    before = _finished(run, stored) if stored else roster_from_ledger(run)
    wanted, seconds = configured_roster(run), run.settings.retention_seconds
    channels, new_channels = succession(before.channels, wanted.channels, run.now, seconds)
    sources, new_sources = succession(before.sources, wanted.sources, run.now, seconds)
    renames = Renames(channels=new_channels, sources=new_sources)
    roster = Roster(
        channels=channels, sources=sources, unfinished=renames if renames != Renames() else None
    )
    renewal = Renew(ROSTER.key(ROSTER_ID), SOURCE_SECONDS)
    run.commit([renewal] if roster == stored else [_saving(roster), *_readings(run, new_sources)])
    _finished(run, roster)
    run.first_names = {source.name: source.first_name for source in sources}
    run.first_channel_names = {channel.name: channel.first_name for channel in channels}


def _finished(run: Pass, roster: Roster) -> Roster:
    """Each commit records how far it got, since a swap of names must not be made twice."""
    if not (renames := roster.unfinished):
        return roster
    changed_at = dict(run.store.members(EVENT_INDEX))
    indexes = {key: run.store.members(key) for old in renames.channels for key in _indexes(old)}
    listed = (*indexes.values(), run.store.members(EDITION_INDEX))
    subjects = {*changed_at, *(subject for members in listed for subject, _ in members)}
    left = sorted(subject for subject in subjects if subject > renames.done_to)
    for page in pages(left, _EVENTS_PER_COMMIT):
        progress = _saving(replace(roster, unfinished=replace(renames, done_to=page[-1])))
        events = {event: changed_at[event] for event in page if event in changed_at}
        writes = (*_work(run, renames.channels, page), *_mentions(run, renames.sources, events))
        run.commit([*writes, progress])
    roster = replace(roster, unfinished=None)
    run.commit([*_channels(run, renames.channels, indexes), _saving(roster)])
    return roster


def _saving(roster: Roster) -> Write:
    return ROSTER.put(ROSTER_ID, roster, SOURCE_SECONDS)


def _indexes(channel: str) -> tuple[str, str]:
    return queue_key(channel), posts_key(channel)


def _readings(run: Pass, names: Mapping[str, str]) -> Iterator[Write]:
    moves = {}
    for old, new in names.items():
        now, then = run.sources[new], run.sources[new].model_copy(update={"name": old})
        for table, id_of in ((CHECKPOINTS, checkpoint_id), (HEALTH, health_id)):
            moves[table.key(id_of(then))] = table.key(id_of(now))
    return _values(run, moves)


def _values(run: Pass, moves: Mapping[str, str]) -> Iterator[Write]:
    yield from map(Delete, (*moves, *moves.values()))
    for key, value in zip(moves.values(), run.store.values(list(moves)), strict=True):
        if value:
            yield Put(key, value, SOURCE_SECONDS)


def _work(run: Pass, names: Mapping[str, str], subjects: list[str]) -> Iterator[Write]:
    seconds = run.settings.retention_seconds
    works = work_for(run.store, {*names, *names.values()}, subjects).values()
    yield from (Delete(WORK.key(work.id)) for work in works)
    for work in (replace(w, channel=names[w.channel]) for w in works if w.channel in names):
        yield WORK.put(work.id, work, seconds)
        if work.is_revisable:
            yield AddMember(BARE_KEY, work.id, work.revise_after, seconds)


def _mentions(
    run: Pass, names: Mapping[str, str], changed_at: Mapping[str, float]
) -> Iterator[Write]:
    for event in EVENTS.load(run.store, changed_at if names else ()).values():
        if event.sources & names.keys():
            mentions = (replace(m, source=names.get(m.source, m.source)) for m in event.mentions)
            seconds = run.settings.retention_seconds - int(run.now - changed_at[event.id])
            yield EVENTS.put(event.id, replace(event, mentions=tuple(mentions)), max(seconds, 1))


def _channels(
    run: Pass, names: Mapping[str, str], indexes: Mapping[str, Sequence[tuple[str, float]]]
) -> Iterator[Write]:
    yield from _values(run, {mark_key(old): mark_key(new) for old, new in names.items()})
    yield from (Delete(key) for name in {*names, *names.values()} for key in _indexes(name))
    for old, new in names.items():
        for old_key, key in zip(_indexes(old), _indexes(new), strict=True):
            for subject, at in indexes[old_key]:
                yield AddMember(key, subject, at, run.settings.retention_seconds)
