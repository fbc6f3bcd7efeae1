"""Each step of a message's way out, written in one batch with its decision."""

from dataclasses import dataclass, replace

from channels.channel import Receipt
from channels.layout import as_text, lay_out
from service.common.reasons import (
    Reason,
    Text,
    about,
    code_of,
    joined,
)
from service.context.jobs import Job
from service.context.log import channel_subject
from service.context.run import Pass
from service.stages.deliver.destination import Destination
from service.stages.deliver.outage import ending_outage
from service.stages.deliver.refusals import clearing_chat
from service.stages.deliver.untold import telling
from service.stages.novelty.hashes import note_push
from service.store.outbox import State, posts_key
from service.store.protocol import AddMember, RemoveMember, Write

_MAX_REJECTIONS = 3


@dataclass(frozen=True)
class SendLog:
    run: Pass
    destination: Destination

    def sending(self, job: Job) -> Job:
        address = self.destination.channel.address
        return self.save(
            job.changed(State.SENDING, address=address, after_id=self.destination.last_id)
        )

    def arrived(self, job: Job, receipt: Receipt, part_count: int) -> Job:
        job = job.changed(post_ids=(*job.work.post_ids, receipt.post_id))
        is_whole = len(job.work.post_ids) >= part_count
        if is_whole:
            self.show(job)  # first, so that it counts even if the store is gone
        noted = self.destination.noting(receipt, job.work.state == State.DOUBTED)
        writes = [*noted, self.destination.pause(), clearing_chat(job.work)]
        writes.append(ending_outage(self.destination.channel.address))
        if not is_whole:
            return self.save(job.changed(State.WRITTEN), writes=writes)
        outcome, reason = _as_told(job)
        writes += [*note_push(job.event, self.run.services.clock()), self._spending(job)]
        return self.save(job.changed(State.SENT, reason=reason), outcome, writes)

    def held(self, job: Job, cause: Text) -> Job:
        """It has not arrived, so it has cost no budget."""
        outcome = "held" if cause != job.work.reason else ""
        return self.save(job.changed(State.WRITTEN, reason=cause), outcome, [_refunding(job)])

    def rejected(self, job: Job, cause: Text) -> Job:
        rejections = job.work.rejections + 1
        state = State.WRITTEN if rejections < _MAX_REJECTIONS else State.FAILED
        # One that could not be rendered has had its try too.
        job = job.changed(State.SENDING).changed(state, rejections=rejections, reason=cause)
        if state == State.WRITTEN:
            return self.save(job, "held", [self.destination.pause()])
        writes = [self.destination.pause(), self._telling("failed", job, cause)]
        return self.save(job, "failed", writes)

    def spared(self, job: Job, cause: Text) -> Job:
        """The chat is to blame. Only a first try counts, so that newer posts go before it."""
        self.run.commit([self.destination.pause()])
        return self.held(job.changed(rejections=job.work.rejections or 1), cause)

    def doubted(self, job: Job, cause: Text) -> Job:
        now, doubts = self.run.services.clock(), job.work.doubts + 1
        job = job.changed(State.DOUBTED, reason=cause, doubted_at=now, doubts=doubts)
        return self.save(job, writes=[self._spending(job), *self.destination.outage.doubting()])

    def given_up(self, job: Job, why: Text) -> Job:
        work, template = job.work, "{doubt}; it may have arrived, so it is not sent again ({why})"
        job = job.changed(reason=Reason("may_have_arrived", template, doubt=work.reason, why=why))
        post_ids, count = (*work.post_ids, ""), len(self.destination.render(work.message))
        writes = [self._telling("doubt", job, why), *self.destination.outage.losing()]
        if len(post_ids) < count:  # the rest goes on
            return self.save(job.changed(State.WRITTEN, post_ids=post_ids), "held", writes)
        return self.save(job.changed(State.UNKNOWN), "unknown", writes)

    def resent(self, job: Job, why: Text) -> Job:
        template = "{doubt}; it is sent again (telegram.resend_unknown), as {why}"
        reason = Reason("resend_unknown", template, doubt=job.work.reason, why=why)
        job = job.changed(State.WRITTEN, reason=reason)
        writes = [self._telling("resent", job, why), *self.destination.outage.losing()]
        return self.save(job, "held", [*writes, _refunding(job)])

    def edited(self, job: Job, is_shown: bool) -> None:
        """The ledger hears of a new text once the post shows it, and never of a mere footer."""
        run, work, decisions = self.run, job.work.to(State.SENT), []
        if is_shown and work.revision:
            decisions.append(run.decision(work.channel, job.event, "edited", work.revision))
            work = replace(work, revision="")
        run.commit([*run.saving(work), self.destination.pause()], decisions)

    def show(self, job: Job) -> None:
        """In the pass's report, under the source's title even if a model wrote the headline."""
        work, message = job.work, job.work.message
        assert message
        title = f"📈 {job.event.lead.title}" if work.notice else message.original_title
        post = {"channel": work.channel, "event": job.event.id, "title": title or message.headline}
        self.run.log.posts.append({**post, "text": as_text(lay_out(message))})

    def save(self, job: Job, outcome: str = "", writes: list[Write] | None = None) -> Job:
        run, work = self.run, job.work
        decisions = [run.decision(work.channel, job.event, outcome, work.reason)] if outcome else []
        run.commit([*run.saving(work), *(writes or ())], decisions)
        return job

    def _telling(self, kind: str, job: Job, why: Text) -> Write:
        post = f"{job.work.channel}: {job.event.lead.title}"
        line = Reason(kind, "{post} ({why})", post=post, why=why)
        problem = about(post_subject(job), job.work.reason)
        return telling(self.run, self.destination.channel.address, kind, line, problem)

    def _spending(self, job: Job) -> Write:
        key, seconds = posts_key(job.work.channel), self.run.settings.retention_seconds
        return AddMember(key, job.work.subject, self.run.now, seconds)


def post_subject(job: Job) -> str:
    return f"{channel_subject(job.work.channel)}: “{job.event.lead.title}”"


def _refunding(job: Job) -> Write:
    return RemoveMember(posts_key(job.work.channel), job.work.subject)


def _as_told(job: Job) -> tuple[str, Reason]:
    """The outcome and its reason."""
    work = job.work
    if work.notice:
        return "climbed", Reason("notice", "{climb}; a notice was sent", climb=work.notice)
    if work.reply_to:
        return "follow_up", joined((job.event.development, work.score, work.writing), "follow_up")
    first = Reason("first_reading", "among the first read") if work.showcase else ""
    return "posted", joined((work.score, first, work.writing), code_of(first) or "selected")
