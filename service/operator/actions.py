"""The console's buttons. An action is carried out at once, or by the pass that is in its way.

Each says how things should be, so a repeat changes nothing. Each leaves a receipt.
"""

import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import TypeAdapter

from service.common.reasons import Reason, Text, reason_of
from service.context.run import Pass
from service.context.wiring import Services
from service.operator import drafts, regrouping, verdicts
from service.operator.corrections import AlreadyDone, CorrectionError, correcting
from service.store.digests import EDITIONS
from service.store.events import EVERYWHERE, surviving_event
from service.store.protocol import AddMember, Conflict, RemoveMember, Store, TrimMembers, Write
from service.store.table import Table, records_in

_QUEUE = "orders"
_RECEIPT_INDEX = "receipts"
_INSTANT = 0.001
_one_at_a_time = threading.Lock()
"""So that a second tap waits for the first, instead of taking it for a pass."""


@dataclass(frozen=True, kw_only=True)
class OperatorAction:
    action: Literal["post", "dismiss", "restore", "split", "merge", "approve", "resend", "include"]
    event: str
    """For `approve`, `resend` and `include`, an edition."""
    channel: str = ""
    other: str = ""
    """The event to merge or to include."""
    titles: tuple[str, ...] = ()
    """The title keys of the items to split off."""
    items: tuple[int, ...] = ()
    """Their numbers, as release 67734d6 gave them."""
    seen: str = ""
    """For `post`, the `Work.attempt` that the page showed."""
    version: str = ""
    """For `approve`, that of the draft which the operator saw, if it is known."""
    serial: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def sends(self) -> bool:
        return self.action in ("post", "approve", "resend")


@dataclass(frozen=True, kw_only=True)
class Receipt:
    asked: OperatorAction
    at: float
    title: str
    """Of the story or the digest."""
    outcome: Literal["queued", "done", "already", "refused"] = "queued"
    why: Text = ""
    undo: OperatorAction | None = None


ACTION = TypeAdapter(OperatorAction)
RECEIPTS = Table("receipt", Receipt)


def submit(services: Services, asked: OperatorAction) -> bool:
    """Whether it is carried out by now, be it by an earlier one. Raises `CorrectionError`."""
    store, seconds = services.store, services.settings.retention_seconds
    with _one_at_a_time:
        try:
            with correcting(services, waiting=False) as run:
                carry_out_actions(run)
                _carry_out(run, asked)
        except Conflict:
            asked = _by_identity(store, asked)
            receipt = _receipt(store, asked, services.clock())
            entry = AddMember(_QUEUE, ACTION.dump_json(asked).decode(), receipt.at, seconds)
            store.commit([entry, *_saving(receipt, seconds)])
            return False
    return True


def catch_up(services: Services) -> None:
    """Carry out what a pass has left in the queue, unless another pass is there to do so."""
    with _one_at_a_time, suppress(Conflict):
        if queued_actions(services.store):
            with correcting(services, waiting=False) as run:
                carry_out_actions(run)


def carry_out_actions(run: Pass) -> None:
    for entry, asked in records_in(run.store, _QUEUE, ACTION):
        # Taken off first, so that one which meets a bug does not stop every pass.
        run.commit([RemoveMember(_QUEUE, entry)])
        try:
            _carry_out(run, asked)
        except CorrectionError as error:
            template = "the operator's `{action}` was not carried out: {why}"
            run.log.problem(Reason("not_carried_out", template, action=asked.action, why=error))


def queued_actions(store: Store) -> list[OperatorAction]:
    return [asked for _, asked in records_in(store, _QUEUE, ACTION)]


def latest_receipts(store: Store, count: int) -> list[Receipt]:
    """Newest first."""
    serials = [serial for serial, _ in store.members(_RECEIPT_INDEX)[-count:]]
    return list(RECEIPTS.load(store, reversed(serials)).values())


def _carry_out(run: Pass, asked: OperatorAction) -> None:
    receipt = RECEIPTS.get(run.store, asked.serial) or _receipt(run.store, asked, run.now)
    interrupted = Reason("interrupted", "it was interrupted", fix="ask for it again")
    receipt = replace(receipt, outcome="refused", why=interrupted)
    try:
        receipt = replace(receipt, outcome="done", why="", undo=_act(run, asked))
    except AlreadyDone as already:
        receipt = replace(receipt, outcome="already", why=reason_of(already))
        receipt = replace(receipt, undo=_earlier_undo(run.store, asked))
    except CorrectionError as error:
        receipt = replace(receipt, why=reason_of(error))
        raise
    finally:
        run.commit(_saving(receipt, run.settings.retention_seconds))


def _act(run: Pass, asked: OperatorAction) -> OperatorAction | None:
    """Gives the action that would undo it, if one can."""
    match asked.action:
        case "post":
            verdicts.post_anyway(run, asked.event, asked.channel, asked.seen)
        case "dismiss":
            verdicts.dismiss(run, asked.event, asked.channel)
            channel = asked.channel or EVERYWHERE
            return OperatorAction(action="restore", event=asked.event, channel=channel)
        case "restore":
            verdicts.restore(run, asked.event, asked.channel)
        case "split":
            titles = regrouping.numbered(run, asked.event, asked.items) if asked.items else ()
            new = regrouping.split(run, asked.event, (*asked.titles, *titles))
            other = new.parted[-1] if new.id == asked.event else new.id
            return OperatorAction(action="merge", event=asked.event, other=other)
        case "merge":
            absorbed = surviving_event(run.store, asked.other.strip().lower())
            event = regrouping.merge(run, asked.event, asked.other)
            titles = tuple(m.title_key for m in absorbed.mentions) if absorbed else ()
            return OperatorAction(action="split", event=event.id, titles=titles)
        case "approve":
            drafts.approve(run, asked.event, asked.version)
        case "resend":
            drafts.resend(run, asked.event)
        case "include":
            drafts.include(run, asked.event, asked.other)
    return None


def _earlier_undo(store: Store, asked: OperatorAction) -> OperatorAction | None:
    """After a double tap, the operator sees only the second tap's receipt."""
    same = (r for r in latest_receipts(store, 10) if replace(r.asked, serial=asked.serial) == asked)
    return next((receipt.undo for receipt in same if receipt.undo), None)


def _by_identity(store: Store, asked: OperatorAction) -> OperatorAction:
    """An item's number may be another's by the time that the action is carried out."""
    event = surviving_event(store, asked.event) if asked.items else None
    keys = dict(enumerate((m.title_key for m in event.mentions), 1)) if event else {}
    if not keys.keys() >= set(asked.items):
        return asked
    return replace(asked, items=(), titles=(*asked.titles, *(keys[n] for n in asked.items)))


def _receipt(store: Store, asked: OperatorAction, now: float) -> Receipt:
    # After the last one, whatever the clock says, as the queue goes by this time.
    at = max([now, *(last.at + _INSTANT for last in latest_receipts(store, 1))])
    return Receipt(asked=asked, at=at, title=_title(store, asked))


def _title(store: Store, asked: OperatorAction) -> str:
    if (edition := EDITIONS.get(store, asked.event)) and edition.message:
        stories = (one.title for one in edition.candidates if one.event == asked.other)
        return next(stories, edition.message.headline)
    if not (event := surviving_event(store, asked.other or asked.event)):
        return ""
    return next((m for m in event.mentions if m.title_key in asked.titles), event.lead).title


def _saving(receipt: Receipt, seconds: int) -> list[Write]:
    return [
        RECEIPTS.put(receipt.asked.serial, receipt, seconds),
        TrimMembers(_RECEIPT_INDEX, receipt.at - seconds),
        AddMember(_RECEIPT_INDEX, receipt.asked.serial, receipt.at, seconds),
    ]
