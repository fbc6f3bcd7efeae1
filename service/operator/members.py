"""The channels and sources of the settings, and those of a store that has no roster."""

from collections.abc import Iterator

from service.config.channels import ChannelSettings
from service.config.sources import SourceSettings
from service.context.view import View
from service.store.ledger import read_ledger
from service.store.outbox import posts_key, work_for
from service.store.roster import Member, Roster
from service.store.sources import CHECKPOINTS, checkpoint_id
from service.store.table import fingerprint


def configured_roster(view: View) -> Roster:
    channels = view.services.channels
    return Roster(
        channels=tuple(
            _member(c, fingerprint(f"{channels[c.name].address}{f'/{c.topic}' if c.topic else ''}"))
            for c in view.settings.channels
        ),
        sources=tuple(_member(source, _place(source)) for source in view.settings.sources),
    )


def roster_from_ledger(view: View) -> Roster:
    """So that a rename which comes with an upgrade from format 1 is followed too."""
    names = {(decision.channel, decision.source) for decision in read_ledger(view.store)}
    channels, sources = {c for c, _ in names if c}, {source for _, source in names}
    current = configured_roster(view)
    return Roster(
        channels=(
            *(channel for channel in current.channels if channel.name in channels),
            *_past_channels(view, channels - view.services.channels.keys()),
        ),
        sources=(
            *(source for source in current.sources if source.name in sources),
            *_past_sources(view, sources - view.sources.keys()),
        ),
    )


def _member(settings: ChannelSettings | SourceSettings, place: str) -> Member:
    setup = fingerprint(settings.model_dump_json(exclude={"name", "group"}, exclude_defaults=True))
    return Member(name=settings.name, place=place, setup=setup, first_name=settings.name)


def _place(source: SourceSettings) -> str:
    return fingerprint(source.kind, source.url or "", source.board)


def _past_channels(view: View, names: set[str]) -> Iterator[Member]:
    for name in sorted(names):
        last_post = [subject for subject, _ in view.store.members(posts_key(name))[-1:]]
        for work in work_for(view.store, [name], last_post).values():
            yield Member(name=name, place=fingerprint(work.address), first_name=name)


def _past_sources(view: View, names: set[str]) -> Iterator[Member]:
    """A checkpoint's id comes from its source's name and place."""
    for name in sorted(names):
        ids = {checkpoint_id(s.model_copy(update={"name": name})): s for s in view.sources.values()}
        for found in list(CHECKPOINTS.load(view.store, ids))[:1]:
            yield Member(name=name, place=_place(ids[found]), first_name=name)
