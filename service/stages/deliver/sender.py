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
from service.context.jobs import Job, open_jobs
from service.context.log import channel_subject
from service.context.run import Pass
from service.stages.deliver.calling import attended
from service.stages.deliver.destination import Destination
from service.stages.deliver.refusals import blames_chat
from service.stages.deliver.send_log import SendLog, post_subject
from service.stages.deliver.settle import settle, settle_blindly
from service.stages.deliver.untold import tell_again
from service.store.outbox import WORK, State, Work, work_id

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
        self._jobs = {job.work.id: job for job in open_jobs(run, channel)}
        self._sends = run.log.sends[channel.name]

    def deliver(self) -> Iterator[None]:
        """Yields after each message."""
        if self._run.dry_run:
            for job in self._due():
                self._send_log.show(job)
            return
        tell_again(self._run, self._destination.channel.address)
        for job in self._in_state(State.SENDING):
            self._keep(self._send_log.doubted(job, _INTERRUPTED))
        for job in self._in_state(State.DOUBTED):
            self._keep(self._settle_blindly(job))
        yield  # every channel in the chat owns up to its doubts before any of them sends
        try:
            # A later post marks where the search for a doubted one may stop, so sends go first.
            self._settle([job for job in self._in_state(State.DOUBTED) if self._has_parts(job)])
            for _ in range(_ROUNDS):
                is_open = yield from self._send_all()
                if not (self._settle(self._in_state(State.DOUBTED)) and is_open):
                    break
        except OutOfTime:
            self._problem(Reason("out_of_time", "posts wait for the next pass"))
            is_open = False
        for job in self._in_state(State.DOUBTED):
            still = Reason("in_doubt", "a post is still in doubt: {why}", why=job.work.reason)
            self._run.log.problem(about(post_subject(job), still))
        if is_open:
            yield from self.edit()

    def edit(self) -> Iterator[None]:
        """Yields after each post. What fails or finds no time is left for the next pass."""
        for job in self._in_state(State.STALE):
            try:
                is_shown = self._destination.if_answering(partial(self._edit, job), lambda _: None)
            except Rejected:  # the post was deleted
                is_shown = False
            except OutOfTime:
                return
            except SendError as error:
                template = "a footer or a text was not edited: {why}"
                self._problem(Reason("not_edited", template, why=error))
                return
            self._send_log.edited(job, is_shown)
            yield

    def _due(self) -> list[Job]:
        run, channel = self._run, self._settings
        unsent = (
            job.work for state in (State.WRITTEN, State.DOUBTED) for job in self._in_state(state)
        )
        awaited = {work.subject for work in unsent}

        def is_due(job: Job) -> bool:
            work = job.work
            if work.id in self._sends.rejected or work.reply_to in awaited:
                return False
            is_quiet = channel.quiet.holds(run.local_time) and not work.forced
            return not (job.is_too_old(run.local_time) or is_quiet) or bool(work.post_ids)

        # A message cut short goes on first, and one that has failed before goes last.
        return sorted(
            (job for job in self._in_state(State.WRITTEN) if is_due(job)),
            key=lambda j: (
                not j.work.post_ids,
                j.work.doubts + j.work.rejections,
                j.work.written_at or j.work.since,
                j.work.place,
            ),
        )

    def _send_all(self) -> Generator[None, None, bool]:
        """Whether the destination still takes posts."""
        doubts = 0
        while doubts < _DOUBTS_IN_A_ROW and (due := self._due()):
            try:
                job = self._keep(self._send_part(due[0]))
            except NotSent:  # the rest would fare no better
                return False
            doubts = doubts + 1 if job.work.state == State.DOUBTED else 0
            if doubts and self._has_parts(job):
                break  # nothing may come between its parts
            if job.work.state != State.WRITTEN:
                yield
        return True

    def _send_part(self, job: Job) -> Job:
        run, send_log, destination = self._run, self._send_log, self._destination

        def send() -> Receipt:
            nonlocal job
            job = send_log.sending(job)
            part, reply_to = parts[len(job.work.post_ids)], self._original(job.work)
            sending = partial(destination.channel.send, part, reply_to)
            return attended(sending, run.holds_lease, run.stop)

        def wait(error: NotSent) -> None:
            nonlocal job
            job = send_log.held(job, run.log.safe(error))
            if (error.retry_after_seconds or 0) >= destination.deadline.remaining:
                self._problem(error)

        try:
            parts = destination.render(job.work.message)
            receipt = destination.if_answering(send, wait)
        except Rejected as error:
            return self._refused(job, error)
        except OutcomeUnknown as error:
            return self._settle_blindly(send_log.doubted(job, self.note(error)))
        except NotSent as error:
            self._keep(send_log.held(job, self.note(error)))
            raise
        self._note_success()
        return send_log.arrived(job, receipt, len(parts))

    def _refused(self, job: Job, error: Rejected) -> Job:
        """The others are tried even if the chat is blamed, as one that arrives clears it."""
        self._sends.rejected.add(job.work.id)
        if isinstance(error, Unexplained) and blames_chat(self._run, job.work):
            fix = "check the chat and its bot"
            fault = Unusable("{why} to one post after another", fix=fix, why=error)
            return self._send_log.spared(job, self.note(fault))
        return self._send_log.rejected(job, self.note(error))

    def _settle_blindly(self, job: Job) -> Job:
        """Not while the pass is stopping, which the alert about it would delay."""
        return job if self._run.stop.is_set() else settle_blindly(self._send_log, job)

    def _settle(self, jobs: list[Job]) -> bool:
        """Whether any was settled."""
        for job in jobs:
            try:
                settled = self._keep(settle(self._send_log, job))
            except SendError as error:
                self._problem(error)
                self._run.log.checks.setdefault(self._subject, self._run.log.safe(error))
                return job is not jobs[0]
            if any(settled.work.post_ids[len(job.work.post_ids) :]):
                self._note_success()
        return bool(jobs)

    def _edit(self, job: Job) -> bool:
        """Whether the post now shows its message."""
        work, channel = job.work, self._destination.channel
        parts = self._destination.render(work.message)
        is_same_post = work.address == channel.address and len(parts) == len(work.post_ids)
        if not (is_same_post and self._run.holds_lease()):
            return False
        attended(lambda _: channel.edit(work.post_ids[-1], parts[-1]), always, self._run.stop)
        return True

    def _original(self, work: Work) -> str:
        """The id of the post that the work's first part answers, if that is in this chat."""
        if work.post_ids or not work.reply_to:
            return ""
        told = WORK.get(self._run.store, work_id(work.channel, work.reply_to))
        is_here = told and told.address == self._destination.channel.address
        return next(iter(told.post_ids), "") if told and is_here else ""

    def _has_parts(self, job: Job) -> bool:
        return len(self._destination.render(job.work.message)) > 1

    def _in_state(self, state: State) -> list[Job]:
        return [job for job in self._jobs.values() if job.work.state == state]

    def _keep(self, job: Job) -> Job:
        self._jobs[job.work.id] = job
        return job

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
