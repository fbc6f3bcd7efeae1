"""Sends written messages. `sending` is recorded before each call, and never repeated blindly."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from math import ceil

from channels._channel import NotSent, OutcomeUnknown, Rejected, SendError
from channels._layout import as_text, lay_out
from service._time import OutOfTime
from service.config._channels import ChannelSettings
from service.pipeline._novelty import note_push
from service.pipeline._pass import Pass
from service.pipeline._queue import Job, open_jobs
from service.store._outbox import WORK, State, Work, posts_key, work_id
from service.store._protocol import AddMember, Put, Write

# No send starts later, so that the last one and an alert still end before curl gives up.
_SHARE_OF_PASS = 0.92
_MAX_REJECTIONS = 3
_MAX_FLOOD_WAITS = 5


def deliver(run: Pass) -> None:
    by_address = defaultdict(list)
    for channel in run.settings.channels:
        by_address[run.services.channels[channel.name].address].append(Courier(run, channel))
    with ThreadPoolExecutor(max_workers=8) as pool:
        list(pool.map(_take_turns, by_address.values()))
    faults = [courier.fault for couriers in by_address.values() for courier in couriers]
    if any(faults) and not run.posts:
        run.fail(f"nothing could be delivered: {'; '.join(filter(None, faults))}", alerting=False)


def _take_turns(couriers: list["Courier"]) -> None:
    """Channels in one chat share its pace, so none may use up the time."""
    list(zip_longest(*(courier.deliver() for courier in couriers)))


class Courier:
    """Works through one channel's queue."""

    def __init__(self, run: Pass, channel: ChannelSettings) -> None:
        self._run = run
        self._settings = channel
        self._channel = run.services.channels[channel.name]
        self._deadline = run.deadline(_SHARE_OF_PASS)
        # Stored, so that a pause also binds the next pass.
        self._pause_key = f"pause:{self._channel.address}"
        self._subject = f"channel {channel.name}"
        self.fault = ""

    def deliver(self) -> Iterator[None]:
        """Yields after each message."""
        jobs = open_jobs(self._run, self._settings)
        for job in jobs:
            if job.work.state == State.SENDING:
                self._give_up(job, "the pass that was sending it was interrupted")
        written = [job for job in jobs if job.work.state == State.WRITTEN]
        if self._settings.quiet.holds(self._run.local_time):
            written = [job for job in written if job.work.post_ids]
        # A message cut short goes on before any other comes between its parts.
        written.sort(key=lambda job: (not job.work.post_ids, job.work.since, job.work.place))
        with suppress(NotSent, OutcomeUnknown):  # the rest would fare no better
            try:
                for job in written:
                    self._preview(job) if self._run.dry_run else self._post(job)
                    yield
            except OutOfTime:
                self._run.problem(f"{self._subject}: posts wait for the next pass")
                return
            if not self._run.dry_run:
                yield from self._edit_footers(
                    [job for job in jobs if job.work.state == State.STALE]
                )

    def _edit_footers(self, jobs: list[Job]) -> Iterator[None]:
        """What fails or finds no time is left for the next pass."""
        for job in jobs:
            work = job.work
            assert work.message
            parts = self._channel.render(work.message)
            try:
                if work.address == self._channel.address and len(parts) == len(work.post_ids):
                    self._wait_for_turn()
                    with suppress(Rejected):  # the post was deleted
                        self._channel.edit(work.post_ids[-1], parts[-1])
            except OutOfTime:
                return
            except SendError as error:
                self._run.problem(f"{self._subject}: a footer was not edited: {error}")
                wait = error.retry_after_seconds if isinstance(error, NotSent) else 0
                self._run.commit([self._pause(wait or 0)])
                return
            self._run.commit([*self._run.saving(replace(work, state=State.SENT)), self._pause()])
            yield

    def _post(self, job: Job) -> None:
        assert job.work.message
        parts = self._channel.render(job.work.message)
        original = self._original(job.work)
        for part in parts[len(job.work.post_ids) :]:
            try:
                post_id = self._send(job, part, "" if job.work.post_ids else original)
            except Rejected as error:
                self._reject(job, self._note(error))
                return
            except NotSent as error:
                cause = self._note(error)
                self._record(job, replace(job.work, reason=cause), "held")
                raise
            except OutcomeUnknown as error:
                self._give_up(job, self._note(error))
                raise
            job = job.changed(post_ids=(*job.work.post_ids, post_id), address=self._channel.address)
            if len(job.work.post_ids) < len(parts):
                self._run.commit([*self._run.saving(job.work), self._pause()])
        self._preview(job)
        self._run.checks[self._subject] = ""
        outcome, reason = _as_told(job)
        sent = replace(job.work, state=State.SENT, reason=reason)
        pushed = note_push(job.event, self._run.services.clock())
        self._record(job, sent, outcome, [*pushed, self._spend(job), self._pause()])

    def _original(self, work: Work) -> str:
        """The id of the post that the work answers, if that is in this chat."""
        told = work.reply_to and WORK.get(self._run.store, work_id(work.channel, work.reply_to))
        return told.post_ids[0] if told and told.address == self._channel.address else ""

    def _wait_for_turn(self) -> None:
        [not_before] = self._run.store.values([self._pause_key])
        self._deadline.sleep(float(not_before or 0) - self._run.services.clock())

    def _send(self, job: Job, part: str, reply_to: str) -> str:
        """Sits out flood waits for as long as the pass has time."""
        for _ in range(_MAX_FLOOD_WAITS):
            self._wait_for_turn()
            self._run.commit(self._run.saving(replace(job.work, state=State.SENDING)))
            try:
                return self._channel.send(part, reply_to)
            except NotSent as error:
                if error.retry_after_seconds is None:
                    raise
                waiting = replace(job.work, reason=str(error))
                self._record(job, waiting, "held", [self._pause(error.retry_after_seconds)])
                if error.retry_after_seconds >= self._deadline.remaining:
                    self._run.problem(f"{self._subject}: {error}")
        raise OutOfTime

    def _reject(self, job: Job, cause: str) -> None:
        work = replace(job.work, rejections=job.work.rejections + 1, reason=cause)
        if work.rejections < _MAX_REJECTIONS:
            self._record(job, work, "held", [self._pause()])
        else:
            self._record(job, replace(work, state=State.FAILED), "failed", [self._pause()])

    def _give_up(self, job: Job, cause: str) -> None:
        reason = f"{cause}; it may have arrived, so it is not sent again"
        settle = self._pause(self._run.settings.telegram.settle_seconds)
        writes = [self._spend(job), *([settle] if self.fault else [])]
        self._record(job, replace(job.work, state=State.UNKNOWN, reason=reason), "unknown", writes)
        self._run.problem(f"{self._subject}: “{job.event.lead.title}”: {reason}")
        self._run.doubts.append(f"{self._settings.name}: {job.event.lead.title}")

    def _preview(self, job: Job) -> None:
        assert job.work.message
        post = {"channel": self._settings.name, "event": job.event.id}
        text = as_text(lay_out(job.work.message))
        self._run.posts.append({**post, "title": job.work.message.headline, "text": text})

    def _note(self, error: Exception) -> str:
        self.fault = f"{self._subject}: {error}"
        self._run.checks[self._subject] = self._run.safe(str(error))
        if not isinstance(error, OutcomeUnknown):
            self._run.problem(self.fault)
        return self._run.safe(str(error))

    def _record(self, job: Job, work: Work, outcome: str, also: list[Write] | None = None) -> None:
        decision = self._run.decision(work.channel, job.event, outcome, work.reason)
        self._run.commit([*self._run.saving(work), *(also or ())], [decision])

    def _spend(self, job: Job) -> Write:
        key, seconds = posts_key(self._settings.name), self._run.settings.retention_seconds
        return AddMember(key, job.work.subject, self._run.now, seconds)

    def _pause(self, seconds: float = 0) -> Write:
        seconds = max(seconds, self._channel.seconds_between_posts)
        return Put(self._pause_key, str(self._run.services.clock() + seconds), ceil(seconds) + 1)


def _as_told(job: Job) -> tuple[str, str]:
    """The outcome and its reason."""
    work = job.work
    if work.notice:
        return "climbed", f"{work.notice}; a notice was sent"
    if work.reply_to:
        return "follow_up", f"{job.event.development}; {work.score}; {work.writing}"
    first = "; among the first read" if work.showcase else ""
    return "posted", f"{work.score}{first}; {work.writing}"
