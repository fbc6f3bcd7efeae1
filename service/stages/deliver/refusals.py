"""Tells a chat that refuses everything from a post that is refused, by what else is refused."""

from service.context.run import Pass
from service.store.outbox import Work
from service.store.protocol import Delete, Write
from service.store.table import Table

_POSTS_IN_A_ROW = 2
_REFUSED = Table("refused", tuple[str, ...])
"""By channel: the first posts that met an unexplained refusal since anything last arrived."""


def blames_chat(run: Pass, work: Work) -> bool:
    """Notes an unexplained refusal of this work."""
    row = _REFUSED.get(run.store, work.channel) or ()
    if work.rejections and not row:  # another has arrived since it was refused, so it begins no row
        return False
    row = tuple(dict.fromkeys((*row, work.subject)))[:_POSTS_IN_A_ROW]
    run.commit([_REFUSED.put(work.channel, row, run.settings.retention_seconds)])
    return len(row) == _POSTS_IN_A_ROW


def clearing_chat(work: Work) -> Write:
    """For when a part of it has arrived."""
    return Delete(_REFUSED.key(work.channel))
