"""The console's buttons. An action is carried out at once, or by the pass that is in its way."""

import uuid
from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from service.context._run import Pass
from service.context._wiring import Services
from service.operator import _corrections
from service.operator._corrections import CorrectionError, correcting
from service.stages.digest._release import release
from service.store._digests import EDITIONS, Stage
from service.store._events import EVENTS
from service.store._protocol import AddMember, Conflict, RemoveMember

_KEY = "orders"


@dataclass(frozen=True, kw_only=True)
class OperatorAction:
    action: Literal["post", "dismiss", "split", "merge", "approve"]
    event: str
    """For `approve`, an edition."""
    channel: str = ""
    other: str = ""
    items: tuple[int, ...] = ()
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
    for entry, _ in run.store.members(_KEY):
        # Taken off first: a lost action can be asked for again, but a split must not repeat.
        run.commit([RemoveMember(_KEY, entry)])
        asked = ACTION.validate_json(entry)
        try:
            _carry_out(run, asked)
        except CorrectionError as error:
            run.problem(f"the operator's `{asked.action}` was not carried out: {error}")


def _carry_out(run: Pass, asked: OperatorAction) -> None:
    match asked.action:
        case "post":
            _corrections.post_anyway(run, asked.event, asked.channel)
        case "dismiss":
            _corrections.dismiss(run, asked.event, asked.channel)
        case "split":
            _corrections.split(run, asked.event, asked.items)
        case "merge":
            _corrections.merge(run, asked.event, asked.other)
        case "approve":
            _approve(run, asked.event)


def _approve(run: Pass, edition_id: str) -> None:
    edition = EDITIONS.get(run.store, edition_id)
    digest = next((d for d in run.settings.digests if edition and d.name == edition.name), None)
    if not (edition and digest and edition.stage == Stage.DRAFT):
        raise CorrectionError("there is no such draft")
    release(run, digest, edition)
    if event := EVENTS.get(run.store, edition.id):
        run.commit([], [run.decision(None, event, "approved", "the operator approved the draft")])
