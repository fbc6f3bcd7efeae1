"""Works through one channel's queue. `sending` is recorded before each call."""

from collections.abc import Generator, Iterator
from functools import partial

from channels.channel import (
    NotSent,
    OutcomeUnknown,
    Receipt,
    Rejected,
    SendError,
    Unexplained,
    Unusable,
    always,
)
from service.common.reasons import (
    Reason,
    Text,
    about,
)
from service.common.timing import OutOfTime
from service.config.channels import ChannelSettings
from service.context.jobs import queued_jobs
from service.context.log import channel_subject
from service.context.run import Pass
from service.stages.deliver.calling import attended
from service.stages.deliver.destination import Destination
from service.stages.deliver.packing import next_parcel
from service.stages.deliver.parcel import Parcel, parcels_of
from service.stages.deliver.refusals import blames_chat
from service.stages.deliver.send_log import SendLog, post_subject
from service.stages.deliver.settle import settle, settle_blindly
from service.stages.deliver.untold import tell_again
from service.stages.select.dismissals import is_dismissed
from service.store.outbox import WORK, State, work_id
from service.store.pause import HELD_BY_PAUSE, Paused

# No send starts later, so that the last one and an alert still end before curl gives up.
_SHARE_OF_PASS = 0.92
_ROUNDS = 2
_DOUBTS_IN_A_ROW = 2
_INTERRUPTED = Reason("interrupted", "the pass that was sending it was interrupted")


class Sender:
    def __init__(self, run: Pass, channel: ChannelSettings) -> None:
        self._run = run
        self._settings = channel
        deadline = run.deadline(_SHARE_OF_PASS)
        self._destination = Destination(run, run.services.channels[channel.name], deadline)
        self._send_log = SendLog(run, self._destination)
        self._subject = channel_subject(channel.name)
        self._jobs = {job.work.id: job for job in queued_jobs(run, channel)}
        self._sends = run.log.sends[channel.name]

    def deliver(self) -> Iterator[None]:
        """Yields after each message."""
        if self._run.dry_run:
            while due := self._next():
                self._send_log.show(self._keep(due.changed(State.SENT)))
            return
        tell_again(self._run, self._destination.channel.address)
        for parcel in self._in_state(State.SENDING):
            self._keep(self._send_log.doubted(parcel, _INTERRUPTED))
        for parcel in self._in_state(State.DOUBTED):
            self._keep(self._settle_blindly(parcel))
        yield  # every channel in the chat owns up to its doubts before any of them sends
        try:
            # A later post marks where the search for a doubted one may stop, so sends go first.
            self._settle(
                [parcel for parcel in self._in_state(State.DOUBTED) if self._has_parts(parcel)]
            )
            for _ in range(_ROUNDS):
                is_open = yield from self._send_all()
                if not (self._settle(self._in_state(State.DOUBTED)) and is_open):
                    break
        except OutOfTime:
            self._problem(Reason("out_of_time", "posts wait for the next pass"))
            is_open = False
        for parcel in self._in_state(State.DOUBTED):
            still = Reason("in_doubt", "a post is still in doubt: {why}", why=parcel.work.reason)
            self._run.log.problem(about(post_subject(parcel), still))
        if is_open:
            yield from self.edit()

    def edit(self) -> Iterator[None]:
        """Yields after each post. What fails or finds no time is left for the next pass."""
        for parcel in self._in_state(State.STALE):
            try:
                is_shown = self._destination.if_answering(
                    partial(self._edit, parcel), lambda _: None
                )
            except Rejected:  # the post was deleted
                is_shown = False
            except (OutOfTime, Paused):
                return
            except SendError as error:
                template = "a footer or a text was not edited: {why}"
                self._problem(Reason("not_edited", template, why=error))
                return
            self._send_log.edited(parcel, is_shown)
            yield

    def _next(self) -> Parcel | None:
        unsent = (job.work for job in self._jobs.values())
        awaited = {work.subject for work in unsent if work.state in (State.WRITTEN, State.DOUBTED)}
        due = list(filter(self._is_due, self._in_state(State.WRITTEN)))
        return next_parcel(due, awaited, self._destination.is_one_part)

    def _is_due(self, parcel: Parcel) -> bool:
        work, now = parcel.work, self._run.local_time
        if work.id in self._sends.rejected:
            return False
        # It may have been dismissed while it was in doubt. The next pass ends it.
        is_second_try = work.doubts and not work.post_ids
        dismissals = (is_dismissed(self._run, job.event, work.channel) for job in parcel.jobs)
        if is_second_try and any(dismissals):
            return False
        is_quiet = self._settings.quiet.holds(now) and not work.forced
        return not (parcel.jobs[0].is_too_old(now) or is_quiet) or bool(work.post_ids)

    def _send_all(self) -> Generator[None, None, bool]:
        """Whether the destination still takes posts."""
        doubts = 0
        while doubts < _DOUBTS_IN_A_ROW and (due := self._next()):
            try:
                parcel = self._keep(self._send_part(due))
            except NotSent:  # the rest would fare no better
                return False
            except Paused:
                for waiting in self._in_state(State.WRITTEN):
                    self._keep(self._send_log.held(waiting, HELD_BY_PAUSE))
                return False
            doubts = doubts + 1 if parcel.work.state == State.DOUBTED else 0
            if doubts and self._has_parts(parcel):
                break  # nothing may come between its parts
            if parcel.work.state != State.WRITTEN:
                yield
        return True

    def _send_part(self, parcel: Parcel) -> Parcel:
        run, send_log, destination = self._run, self._send_log, self._destination

        def send() -> Receipt:
            nonlocal parcel
            parcel = send_log.sending(parcel)
            part, reply_to = parts[len(parcel.work.post_ids)], self._original(parcel)
            sending = partial(destination.channel.send, part, reply_to)
            return attended(sending, run.holds_lease, run.stop)

        def wait(error: NotSent) -> None:
            nonlocal parcel
            # If this pass tries again, it sends the same batch.
            parcel = send_log.held(parcel, run.log.safe(error)).changed(batch=parcel.work.batch)
            if (error.retry_after_seconds or 0) >= destination.deadline.remaining:
                self._problem(error)

        try:
            parts = destination.render(parcel.message)
            receipt = destination.if_answering(send, wait)
        except Rejected as error:
            return self._refused(parcel, error)
        except OutcomeUnknown as error:
            return self._settle_blindly(send_log.doubted(parcel, self.note(error)))
        except NotSent as error:
            self._keep(send_log.held(parcel, self.note(error)))
            raise
        self._note_success()
        return send_log.arrived(parcel, receipt, len(parts))

    def _refused(self, parcel: Parcel, error: Rejected) -> Parcel:
        """The others are tried even if the chat is blamed, as one that arrives clears it."""
        is_chat_blamed = isinstance(error, Unexplained) and blames_chat(self._run, parcel.work)
        # A copy that may have arrived is known only under its own id, so it stays whole.
        if parcel.jobs[1:] and not (is_chat_blamed or parcel.work.doubts or parcel.work.post_ids):
            first, second = self._send_log.halved(parcel)
            self._keep(second)
            return first
        self._sends.rejected.update(job.work.id for job in parcel.jobs)
        if is_chat_blamed:
            fix = "check the chat and its bot"
            fault = Unusable("{why} to one post after another", fix=fix, why=error)
            return self._send_log.spared(parcel, self.note(fault))
        return self._send_log.rejected(parcel, self.note(error))

    def _settle_blindly(self, parcel: Parcel) -> Parcel:
        """Not while the pass is stopping, which the alert about it would delay."""
        return parcel if self._run.stop.is_set() else settle_blindly(self._send_log, parcel)

    def _settle(self, parcels: list[Parcel]) -> bool:
        """Whether any was settled."""
        for parcel in parcels:
            try:
                settled = self._keep(settle(self._send_log, parcel))
            except SendError as error:
                self._problem(error)
                self._run.log.checks.setdefault(self._subject, self._run.log.safe(error))
                return parcel is not parcels[0]
            if any(settled.work.post_ids[len(parcel.work.post_ids) :]):
                self._note_success()
        return bool(parcels)

    def _edit(self, parcel: Parcel) -> bool:
        """Whether the post now shows its message."""
        work, channel = parcel.work, self._destination.channel
        parts = self._destination.render(parcel.message)
        is_same_post = work.address == channel.address and len(parts) == len(work.post_ids)
        if not (is_same_post and parcel.is_whole and self._run.holds_lease()):
            return False
        attended(lambda _: channel.edit(work.post_ids[-1], parts[-1]), always, self._run.stop)
        return True

    def _original(self, parcel: Parcel) -> str:
        """The id of the post that its first part answers, if that is in this chat."""
        work = parcel.work
        if work.post_ids or not work.reply_to or parcel.message.posts:
            return ""
        told = WORK.get(self._run.store, work_id(work.channel, work.reply_to))
        is_here = told and told.address == self._destination.channel.address
        return next(iter(told.post_ids), "") if told and is_here else ""

    def _has_parts(self, parcel: Parcel) -> bool:
        return len(self._destination.render(parcel.message)) > 1

    def _in_state(self, state: State) -> list[Parcel]:
        return parcels_of(
            self._run.store, (j for j in self._jobs.values() if j.work.state == state)
        )

    def _keep(self, parcel: Parcel) -> Parcel:
        self._jobs |= {job.work.id: job for job in parcel.jobs}
        return parcel

    def _problem(self, cause: Text | Exception) -> None:
        self._run.log.problem(about(self._subject, cause))

    def note(self, error: SendError) -> Text:
        cause = self._run.log.safe(error)
        self._run.log.problem(fault := about(self._subject, cause))
        is_message_at_fault = isinstance(error, Rejected) and self._sends.has_delivered
        if not is_message_at_fault:
            self._sends.fault, self._run.log.checks[self._subject] = fault, cause
        if isinstance(error, Unusable):
            self._run.log.urgent.add(self._subject)
        return cause

    def _note_success(self) -> None:
        self._sends.has_delivered = True
        self._sends.fault = self._run.log.checks[self._subject] = ""
