"""The operator's word on a digest: approve it, send it again, or put a story back into it."""

from collections.abc import Sequence
from dataclasses import replace

from service.common.reasons import Reason
from service.config.digests import DigestSettings
from service.context.run import Pass
from service.operator.corrections import AlreadyDone, CorrectionError
from service.stages.digest.put_back import put_back
from service.stages.digest.release import deliveries, release
from service.stages.digest.take_out import take_out
from service.stages.select.dismissals import DISMISSED, is_dismissed
from service.store.digests import EDITIONS, Edition, Stage, save_edition, unreleased
from service.store.events import EVENTS, Event, stored_event
from service.store.outbox import State
from service.store.pause import HELD_BY_PAUSE, RESUME_FIX

_TAKEN_OUT = Reason("taken_out", DISMISSED.template)


def approve(run: Pass, edition_id: str, version: str) -> None:
    digest, edition = _written(run, edition_id)
    if edition.stage == Stage.RELEASED:
        raise AlreadyDone("it was approved already")
    if version not in ("", edition.version):
        raise CorrectionError("the draft has been rebuilt since; read it, and approve it again")
    if run.is_paused:  # its feed and its files would show it at once
        raise CorrectionError(HELD_BY_PAUSE.template, RESUME_FIX)
    release(run, digest, edition)
    _record(run, edition, Reason("approved", "the operator approved the draft"))


def resend(run: Pass, edition_id: str) -> None:
    """Only to the channels that certainly lack it."""
    digest, edition = _written(run, edition_id)
    missed = [work for work in deliveries(run, digest, edition).values() if work and work.is_missed]
    if not missed:
        raise AlreadyDone("it has been sent, or is on its way")
    refused = (work for work in missed if work.state == State.WRITTEN)
    retries = (replace(work, rejections=0, reason="", since=run.now) for work in refused)
    run.commit(write for work in retries for write in run.saving(work))
    release(run, digest, edition)
    _record(run, edition, Reason("approved", "the operator had it sent again"))


def include(run: Pass, edition_id: str, event_id: str) -> None:
    digest, edition = _written(run, edition_id)
    if event_id in edition.order:
        raise AlreadyDone("it is in the digest already")
    if edition.stage != Stage.DRAFT:
        raise CorrectionError("the digest was approved, so it can no longer be changed")
    is_candidate = any(candidate.event == event_id for candidate in edition.candidates)
    if not (is_candidate and (fuller := put_back(run, digest, edition, event_id))):
        raise CorrectionError("that story is no longer stored")
    run.commit(save_edition(fuller, run.settings.retention_seconds))


def follow_in_editions(run: Pass, story: Sequence[Event]) -> None:
    """Takes a dismissed story out of those that are not released, or undoes that."""
    digests = {digest.name: digest for digest in run.settings.digests}
    ids = {own for event in story for own in event.ids}
    for before in unreleased(run.store, digests):
        edition, digest = before, digests[before.name]
        is_out = is_dismissed(run, story[0], *run.settings.channels_of(digest))
        for one in (one for one in before.candidates if stored_event(one.event) in ids):
            if is_out and any(item.event == one.event for item in edition.items):
                edition = take_out(edition, one.event, _TAKEN_OUT)
            elif not is_out and edition.message and one.left_out == _TAKEN_OUT:
                edition = put_back(run, digest, edition, one.event) or edition
        if edition is not before:
            run.commit(save_edition(edition, run.settings.retention_seconds))


def _written(run: Pass, edition_id: str) -> tuple[DigestSettings, Edition]:
    edition = EDITIONS.get(run.store, edition_id)
    digest = next((d for d in run.settings.digests if edition and d.name == edition.name), None)
    if not (edition and digest and edition.message):
        raise CorrectionError("there is no such draft")
    return digest, edition


def _record(run: Pass, edition: Edition, reason: Reason) -> None:
    if event := EVENTS.get(run.store, edition.id):
        run.commit([], [run.decision(None, event, "approved", reason)])
