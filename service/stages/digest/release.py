"""Hands a written edition to its channels' outboxes."""

from dataclasses import replace

from channels.message import Message
from service.common.reasons import N_, Reason
from service.config.digests import DigestSettings
from service.context.run import Pass
from service.context.view import View
from service.stages.digest.files import owing_files, write_owed_files
from service.store.digests import Edition, Stage, save_edition
from service.store.events import EVENTS, Event, Mention
from service.store.outbox import State, Work, work_for, work_id

_IN_FLIGHT = (State.SENDING, State.DOUBTED)


def release(run: Pass, digest: DigestSettings, edition: Edition, force: bool = False) -> None:
    """On the operator's word, which no pass may follow for a while to write the files."""
    hand_over(run, digest, edition, force)
    write_owed_files(run)


def hand_over(run: Pass, digest: DigestSettings, edition: Edition, force: bool = False) -> Edition:
    """To each channel that has not had it, or with `force` to all. An empty one goes nowhere."""
    edition, seconds = replace(edition, stage=Stage.RELEASED), run.settings.retention_seconds
    assert edition.message
    title = Mention(
        source=digest.name, title=edition.message.headline, url="", keys=(), first_seen=run.now
    )
    writes = [
        *save_edition(edition, seconds),
        *owing_files(run, digest, edition),
        EVENTS.put(edition.id, Event(id=edition.id, mentions=(title,)), seconds),
    ]
    for channel, earlier in deliveries(run, digest, edition).items():
        if earlier and (earlier.state in _IN_FLIGHT or (earlier.is_told and not force)):
            continue
        if earlier and earlier.post_ids and not force:  # it goes on from the part that failed
            writes += run.saving(earlier.to(State.WRITTEN, rejections=0))
        elif edition.items:
            writes += run.saving(_work(run, channel, edition))
    run.commit(writes)
    return edition


def deliveries(view: View, digest: DigestSettings, edition: Edition) -> dict[str, Work | None]:
    """By the name of each of its channels."""
    names = view.settings.channels_of(digest)
    works = work_for(view.store, names, [edition.id])
    return {name: works.get(work_id(name, edition.id)) for name in names}


def _work(run: Pass, channel: str, edition: Edition) -> Work:
    message = _linked(run, channel, edition)
    chosen, known = len(edition.items), len(edition.candidates)
    extent = N_("partial") if message.is_partial else N_("complete")
    return Work(
        channel=channel,
        event=edition.id,
        since=run.now,
        state=State.WRITTEN,
        written_at=run.now,
        score=Reason("digest", "a digest of {n} of {all} events", n=chosen, all=known),
        writing=Reason(extent, extent),
        message=replace(message, id=f"{work_id(channel, edition.id)}:{run.now:.3f}"),
    )


def _linked(run: Pass, channel: str, edition: Edition) -> Message:
    """Each entry leads to the channel's own post about it, if it has one."""
    assert edition.message
    destination = run.services.channels[channel]
    urls = {
        work.event: destination.link_to(work.post_ids[0])
        for work in work_for(run.store, [channel], list(edition.order)).values()
        if work.post_ids and work.address == destination.address
    }
    events = iter(edition.order)
    sections = (
        replace(
            section,
            entries=tuple(replace(e, post_url=urls.get(next(events), "")) for e in section.entries),
        )
        for section in edition.message.sections
    )
    return replace(edition.message, sections=tuple(sections))
