"""Each step of a message's way out, written in one commit with its decisions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from channels.channel import Receipt
from channels.layout import as_text, lay_out
from channels.message import Message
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
from service.stages.deliver.parcel import Parcel, batch_of
from service.stages.deliver.refusals import clearing_chat
from service.stages.deliver.untold import telling
from service.stages.novelty.hashes import note_push
from service.store.ledger import Decision
from service.store.outbox import BATCHES, State, posts_key
from service.store.protocol import AddMember, RemoveMember, Write

_MAX_REJECTIONS = 3


@dataclass(frozen=True)
class SendLog:
    run: Pass
    destination: Destination

    def sending(self, parcel: Parcel) -> Parcel:
        address, last_id = self.destination.channel.address, self.destination.last_id
        parcel = parcel.changed(State.SENDING, address=address, after_id=last_id)
        return self.save(parcel, writes=self._listing(parcel))

    def arrived(self, parcel: Parcel, receipt: Receipt, part_count: int) -> Parcel:
        run = self.run
        parcel = parcel.changed(post_ids=(*parcel.work.post_ids, receipt.post_id))
        is_whole = len(parcel.work.post_ids) >= part_count
        if is_whole:
            self.show(parcel)  # first, so that it counts even if the store is gone
        noted = self.destination.noting(receipt, parcel.work.state == State.DOUBTED)
        writes = [*noted, self.destination.pause(), clearing_chat(parcel.work)]
        writes.append(ending_outage(self.destination.channel.address))
        if not is_whole:
            return self.save(parcel.changed(State.WRITTEN), writes=writes)
        jobs, decisions = [], []
        for job in parcel.jobs:
            outcome, reason = _as_told(job)
            jobs.append(job.changed(State.SENT, reason=reason))
            decisions += self._decisions(jobs[-1:], outcome)
            writes += [] if job.work.hit else note_push(job.event, run.services.clock())
        run.commit([*self._saving(jobs), *writes, *self._spending(parcel)], decisions)
        return replace(parcel, jobs=tuple(jobs))

    def held(self, parcel: Parcel, cause: Text) -> Parcel:
        """It has not arrived, so it has cost no budget, and later work may join it."""
        work = parcel.work
        # A receiver knows a second copy only under the first one's id.
        batch = work.batch if work.doubts or work.rejections or work.post_ids else ""
        news = [job.changed(reason=cause) for job in parcel.jobs if job.work.reason != cause]
        parcel = parcel.changed(State.WRITTEN, reason=cause, batch=batch)
        writes = [*self._saving(parcel.jobs), *_refunding(parcel)]
        self.run.commit(writes, self._decisions(news, "held"))
        return parcel

    def halved(self, parcel: Parcel) -> list[Parcel]:
        """A refused batch, so that what is at fault is soon alone, and the rest arrives."""
        jobs, middle = parcel.changed(State.WRITTEN).jobs, len(parcel.jobs) // 2
        halves = [batch_of(jobs[:middle]), batch_of(jobs[middle:])]
        writes = (w for half in halves for w in (*self._saving(half.jobs), *self._listing(half)))
        self.run.commit([*writes, self.destination.pause()])
        return halves

    def rejected(self, parcel: Parcel, cause: Text) -> Parcel:
        rejections = parcel.work.rejections + 1
        state = State.WRITTEN if rejections < _MAX_REJECTIONS else State.FAILED
        # One that could not be rendered has had its try too.
        parcel = parcel.changed(State.SENDING).changed(state, rejections=rejections, reason=cause)
        if state == State.WRITTEN:
            return self.save(parcel, "held", [self.destination.pause()])
        writes = [self.destination.pause(), self._telling("failed", parcel, cause)]
        return self.save(parcel, "failed", writes)

    def spared(self, parcel: Parcel, cause: Text) -> Parcel:
        """The chat is to blame. Only a first try counts, so that newer posts go before it."""
        self.run.commit([self.destination.pause()])
        return self.held(parcel.changed(rejections=parcel.work.rejections or 1), cause)

    def doubted(self, parcel: Parcel, cause: Text) -> Parcel:
        now, doubts = self.run.services.clock(), parcel.work.doubts + 1
        parcel = parcel.changed(State.DOUBTED, reason=cause, doubted_at=now, doubts=doubts)
        writes = [*self._spending(parcel), *self.destination.outage.doubting()]
        return self.save(parcel, writes=writes)

    def given_up(self, parcel: Parcel, why: Text) -> Parcel:
        work = parcel.work
        template = "{doubt}; it may have arrived, so it is not sent again ({why})"
        reason = Reason("may_have_arrived", template, doubt=work.reason, why=why)
        parcel = parcel.changed(reason=reason)
        post_ids, count = (*work.post_ids, ""), len(self.destination.render(parcel.message))
        writes = [self._telling("doubt", parcel, why), *self.destination.outage.losing()]
        if len(post_ids) < count:  # the rest goes on
            return self.save(parcel.changed(State.WRITTEN, post_ids=post_ids), "held", writes)
        return self.save(parcel.changed(State.UNKNOWN), "unknown", writes)

    def resent(self, parcel: Parcel, why: Text) -> Parcel:
        template = "{doubt}; it is sent again (telegram.resend_unknown), as {why}"
        reason = Reason("resend_unknown", template, doubt=parcel.work.reason, why=why)
        parcel = parcel.changed(State.WRITTEN, reason=reason)
        writes = [self._telling("resent", parcel, why), *self.destination.outage.losing()]
        return self.save(parcel, "held", [*writes, *_refunding(parcel)])

    def edited(self, parcel: Parcel, is_shown: bool) -> None:
        """The ledger hears of a new text once the post shows it, and never of a mere footer."""
        run, parcel = self.run, parcel.changed(State.SENT)
        revised = [job for job in parcel.jobs if is_shown and job.work.revision]
        decisions = [
            run.decision(j.channel.name, j.event, "edited", j.work.revision) for j in revised
        ]
        parcel = parcel.changed(revision="") if is_shown else parcel
        run.commit([*self._saving(parcel.jobs), self.destination.pause()], decisions)

    def show(self, parcel: Parcel) -> None:
        """In the pass's report: each post of a batch, but a watch message as one."""
        if parcel.work.hit:
            self._show(parcel.work.event, parcel.message.headline, parcel.message, parcel)
            return
        for job in parcel.jobs:
            message = job.work.message
            assert message
            # Under the source's title, even if a model wrote the headline.
            title = f"📈 {job.event.lead.title}" if job.work.notice else message.original_title
            self._show(job.event.id, title or message.headline, message, parcel)

    def save(self, parcel: Parcel, outcome: str = "", writes: Iterable[Write] = ()) -> Parcel:
        decisions = self._decisions(parcel.jobs, outcome) if outcome else []
        self.run.commit([*self._saving(parcel.jobs), *writes], decisions)
        return parcel

    def _show(self, event: str, title: str, message: Message, parcel: Parcel) -> None:
        post = {"channel": parcel.channel.name, "event": event, "title": title}
        self.run.log.posts.append({**post, "text": as_text(lay_out(message))})

    def _saving(self, jobs: Iterable[Job]) -> list[Write]:
        return [write for job in jobs for write in self.run.saving(job.work)]

    def _decisions(self, jobs: Iterable[Job], outcome: str) -> list[Decision]:
        return [self.run.decision(j.channel.name, j.event, outcome, j.work.reason) for j in jobs]

    def _listing(self, parcel: Parcel) -> list[Write]:
        if not (batch := parcel.work.batch):
            return []
        subjects = BATCHES.get(self.run.store, batch) or tuple(j.work.subject for j in parcel.jobs)
        return [BATCHES.put(batch, subjects, self.run.settings.retention_seconds)]

    def _telling(self, kind: str, parcel: Parcel, why: Text) -> Write:
        """A long alert is cut short, so the report names each title too."""
        channel, posts = parcel.work.channel, []
        for title in (job.event.lead.title for job in parcel.jobs):
            line = Reason(kind, "{post} ({why})", post=f"{channel}: {title}", why=why)
            posts.append((line, about(_titled(channel, title), parcel.work.reason)))
        return telling(self.run, self.destination.channel.address, kind, posts)

    def _spending(self, parcel: Parcel) -> list[Write]:
        key, seconds = posts_key(parcel.work.channel), self.run.settings.retention_seconds
        return [AddMember(key, job.work.subject, self.run.now, seconds) for job in parcel.jobs]


def post_subject(parcel: Parcel) -> str:
    title = parcel.message.headline if parcel.jobs[1:] else parcel.jobs[0].event.lead.title
    return _titled(parcel.work.channel, title)


def _titled(channel: str, title: str) -> str:
    return f"{channel_subject(channel)}: “{title}”"


def _refunding(parcel: Parcel) -> list[Write]:
    return [RemoveMember(posts_key(job.work.channel), job.work.subject) for job in parcel.jobs]


def _as_told(job: Job) -> tuple[str, Reason]:
    """The outcome and its reason."""
    work = job.work
    if work.hit:
        return "watched", Reason("watch", "it has the watched word {word}", word=work.hit.group)
    if work.notice:
        return "climbed", Reason("notice", "{climb}; a notice was sent", climb=work.notice)
    if work.reply_to:
        return "follow_up", joined((job.event.development, work.score, work.writing), "follow_up")
    first = Reason("first_reading", "among the first read") if work.showcase else ""
    return "posted", joined((work.score, first, work.writing), code_of(first) or "selected")
