"""Names the records that the store has set aside, and sees to the work that hung on them."""

from dataclasses import replace

from service.common.reasons import Reason
from service.context.run import Pass
from service.store.outbox import (
    UNFINISHED,
    WORK,
    State,
    queue_key,
    unfinished_work,
    work_for,
    work_id,
)
from service.store.protocol import RemoveMember, Write
from service.store.salvage import UNREADABLE, UNTOLD_KEY, place_of


def note_damage(run: Pass) -> list[Write]:
    """Gives the writes that mark it as told."""
    run.commit([])  # sets aside what has been met since the last commit
    names = [name for name, _ in run.store.members(UNTOLD_KEY)]
    keys = {name: name.rpartition("#")[0] for name in names}
    for name, key in keys.items():
        template = "`{key}` held something unreadable, which is now kept as `{place}`"
        cause = Reason("set_aside", template, key=key, place=place_of(name))
        run.log.problem(cause)
        run.log.news.append(("unreadable", run.log.safe(cause)))
    for channel in run.settings.channels:
        if queue_key(channel.name) in keys.values():
            _queue_again(run, channel.name)
    if events := {key.removeprefix("event:") for key in keys.values() if key.startswith("event:")}:
        _end_work(run, events)
    return [RemoveMember(UNTOLD_KEY, name) for name in names]


def _queue_again(run: Pass, channel: str) -> None:
    """From the keys themselves, as no other index lists a hit or a notice."""
    prefix = WORK.key(work_id(channel, ""))
    ids = [e.key.removeprefix(prefix) for e in run.store.entries() if e.key.startswith(prefix)]
    waiting = (w for w in work_for(run.store, [channel], ids).values() if w.state in UNFINISHED)
    run.commit(write for work in waiting for write in run.saving(work))


def _end_work(run: Pass, events: set[str]) -> None:
    """No stage takes up work without its event, so it would wait unseen."""
    for channel in run.settings.channels:
        for work in (w for w in unfinished_work(run.store, channel.name) if w.event in events):
            if work.state == State.STALE:
                run.commit(run.saving(work.to(State.SENT)))
                continue
            decision = run.eventless_decision(work.headline, "unknown", UNREADABLE, work=work)
            ended = replace(work, state=State.UNKNOWN, reason=UNREADABLE)
            run.commit(run.saving(ended), [decision])
