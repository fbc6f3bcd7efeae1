"""The console's buttons. An action is carried out at once, or by the pass that is in its way."""

import uuid
from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from service.common.reasons import Reason
from service.context.run import Pass
from service.context.wiring import Services
from service.operator import corrections
from service.operator.corrections import CorrectionError, correcting
from service.stages.digest.release import release
from service.store.digests import EDITIONS, Stage
from service.store.events import EVENTS
from service.store.protocol import AddMember, Conflict, RemoveMember
from service.store.table import records_in

_KEY = "orders"


@dataclass(frozen=True, kw_only=True)
class OperatorAction:
    action: Literal["post", "dismiss", "split", "merge", "approve"]
    event: str
    """For `approve`, an edition."""
    channel: str = ""
    other: str = ""
    items: tuple[int, ...] = ()
    version: str = ""
    """For `approve`, that of the draft which the operator saw, if it is known."""
    serial: str = field(default_factory=lambda: uuid.uuid4().hex)


ACTION = TypeAdapter(OperatorAction)


def submit(services: Services, asked: OperatorAction) -> bool:
    """Whether it was carried out now. Raises `CorrectionError`."""
    try:
        with correcting(services, waiting=False) as run:
            carry_out_actions(run)
            _carry_out(run, asked)
    except Conflict:
        entry, seconds = ACTION.dump_json(asked).decode(), services.settings.retention_seconds
        services.store.commit([AddMember(_KEY, entry, services.clock(), seconds)])
        return False
    return True


def carry_out_actions(run: Pass) -> None:
    for entry, asked in records_in(run.store, _KEY, ACTION):
        # Taken off first: a lost action can be asked for again, but a split must not repeat.
        run.commit([RemoveMember(_KEY, entry)])
        try:
            _carry_out(run, asked)
        except CorrectionError as error:
            template = "the operator's `{action}` was not carried out: {why}"
            run.log.problem(Reason("not_carried_out", template, action=asked.action, why=error))


def _carry_out(run: Pass, asked: OperatorAction) -> None:
    match asked.action:
        case "post":
            corrections.post_anyway(run, asked.event, asked.channel)
        case "dismiss":
            corrections.dismiss(run, asked.event, asked.channel)
        case "split":
            corrections.split(run, asked.event, asked.items)
        case "merge":
            corrections.merge(run, asked.event, asked.other)
        case "approve":
            _approve(run, asked.event, asked.version)


def _approve(run: Pass, edition_id: str, version: str) -> None:
    edition = EDITIONS.get(run.store, edition_id)
    digest = next((d for d in run.settings.digests if edition and d.name == edition.name), None)
    if not (edition and digest and edition.stage == Stage.DRAFT):
        raise CorrectionError("there is no such draft")
    if version not in ("", edition.version):
        raise CorrectionError("the draft has been rebuilt since; read it, and approve it again")
    release(run, digest, edition)
    if event := EVENTS.get(run.store, edition.id):
        reason = Reason("approved", "the operator approved the draft")
        run.commit([], [run.decision(None, event, "approved", reason)])
