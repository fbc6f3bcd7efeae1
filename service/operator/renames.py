"""Notes where each channel sends."""

from service.context.run import Pass
from service.store.roster import ROSTER, Member, Roster
from service.store.sources import SOURCE_SECONDS
from service.store.table import fingerprint


def follow_renames(run: Pass) -> None:
    channels = run.services.channels.items()
    members = tuple(Member(name=name, place=fingerprint(to.address)) for name, to in channels)
    run.commit([ROSTER.put("names", Roster(channels=members), SOURCE_SECONDS)])
