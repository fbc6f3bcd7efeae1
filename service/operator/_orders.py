"""The console's buttons. An order is carried out at once, or by the pass that is in its way."""

import uuid
from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from service._wiring import Services
from service.digest._release import release
from service.operator import _corrections
from service.operator._corrections import Refused, correcting
from service.pipeline._pass import Pass
from service.store._digests import EDITIONS, Stage
from service.store._events import EVENTS
from service.store._protocol import AddMember, Conflict, RemoveMember

_KEY = "orders"


@dataclass(frozen=True, kw_only=True)
class Order:
    action: Literal["post", "dismiss", "split", "merge", "approve"]
    event: str
    """For `approve`, an edition."""
    channel: str = ""
    other: str = ""
    items: tuple[int, ...] = ()
    serial: str = field(default_factory=lambda: uuid.uuid4().hex)


ORDER = TypeAdapter(Order)


def submit(services: Services, order: Order) -> bool:
    """Whether it was carried out now. Raises `Refused`."""
    try:
        with correcting(services, waiting=False) as run:
            carry_out_orders(run)
            _carry_out(run, order)
    except Conflict:
        entry, seconds = ORDER.dump_json(order).decode(), services.settings.retention_seconds
        services.store.commit([AddMember(_KEY, entry, services.clock(), seconds)])
        return False
    return True


def carry_out_orders(run: Pass) -> None:
    for entry, _ in run.store.members(_KEY):
        # Taken off first: an order that is lost can be given again, but a split must not repeat.
        run.commit([RemoveMember(_KEY, entry)])
        order = ORDER.validate_json(entry)
        try:
            _carry_out(run, order)
        except Refused as error:
            run.problem(f"the operator's `{order.action}` was not carried out: {error}")


def _carry_out(run: Pass, order: Order) -> None:
    match order.action:
        case "post":
            _corrections.post_anyway(run, order.event, order.channel)
        case "dismiss":
            _corrections.dismiss(run, order.event, order.channel)
        case "split":
            _corrections.split(run, order.event, order.items)
        case "merge":
            _corrections.merge(run, order.event, order.other)
        case "approve":
            _approve(run, order.event)


def _approve(run: Pass, edition_id: str) -> None:
    edition = EDITIONS.get(run.store, edition_id)
    digest = next((d for d in run.settings.digests if edition and d.name == edition.name), None)
    if not (edition and digest and edition.stage == Stage.DRAFT):
        raise Refused("there is no such draft")
    release(run, digest, edition)
    if event := EVENTS.get(run.store, edition.id):
        run.commit([], [run.decision(None, event, "approved", "the operator approved the draft")])
