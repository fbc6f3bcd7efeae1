"""Which of a channel's unfinished jobs go out now, which wait and which end. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from service.common.reasons import N_, Reason
from service.config.channels import ChannelSettings
from service.context.jobs import Job
from service.editorial.budget import allowance
from service.events.developments import reacts, toll_in
from service.events.headline import best_headline
from service.stages.novelty.sightings import NEWS_HOURS
from service.stages.select.score import is_breaking
from service.stages.select.scorer import UNKNOWN_CATEGORY, Appraisal, Scorer
from service.store.outbox import State
from service.store.pause import HELD_BY_PAUSE

Appraised = tuple[Job, Appraisal]

# A title of less value is chatter around the reaction, not its news.
_NEWS_FROM = 1.3
_UNREAD = Reason("sources", "the channel no longer reads any of its sources (sources)")
_ONLY_WATCHES = Reason("watch_only", "the channel shows only its watched words (watch_only)")


class Selector:
    def __init__(self, scorer: Scorer, jobs: Iterable[Job]) -> None:
        self.picked: list[Job] = []
        """The best first."""
        self.passed_over: list[Job] = []
        """Those that end or are held, each with its reason."""
        self._scorer = scorer
        self._taken = 0
        self._first_places = scorer.channel.max_first_pass
        self._groups: Counter[str] = Counter()
        pending = []
        for job in jobs:
            appraisal = scorer.appraise(job)
            if ended := self._ended(job, appraisal):
                self.passed_over.append(ended)
            elif job.work.state == State.PENDING:
                pending.append((job, appraisal))
            elif job.work.state == State.WRITTEN and not job.work.is_digest:
                self._taken += 1
        untold = [(job, appraisal) for job, appraisal in pending if not scorer.original(job.event)]
        self._news_of = _news_behind_reactions(untold)
        for job, appraisal in sorted(self._lifted(pending), key=self._priority):
            self._consider(job, appraisal)

    def _lifted(self, pending: Sequence[Appraised]) -> Iterator[Appraised]:
        """News scores at least what the reactions that wait for it do."""
        least: defaultdict[str, float] = defaultdict(float)
        for job, appraisal in pending:
            if news := self._news_of.get(job.event.id):
                least[news] = max(least[news], appraisal.score.value)
        for job, appraisal in pending:
            score = appraisal.score
            if 0 < score.value < least[job.event.id]:
                factors = {**score.factors, N_("reactions"): least[job.event.id] / score.value}
                appraisal = replace(
                    appraisal, score=replace(score, factors=factors), is_trivial=False
                )
            yield job, appraisal

    def _ended(self, job: Job, appraisal: Appraisal) -> Job | None:
        work, is_old = job.work, job.is_too_old(self._scorer.now)
        if work.state == State.STALE and is_old:
            return job.changed(State.SENT)
        if work.state in (State.SENDING, State.DOUBTED) or work.post_ids:
            return None
        if is_old:
            return expired(job)
        veto = appraisal.veto if any(map(job.channel.reads, job.event.sources)) else _UNREAD
        veto = _ONLY_WATCHES if job.channel.watch_only else veto
        if veto and not (work.is_digest or work.forced):
            return job.changed(State.FILTERED, reason=veto, message=None)
        return None

    def _consider(self, job: Job, appraisal: Appraisal) -> None:
        if job.work.forced:
            self._pick(job, appraisal)
            return
        if any(other.event.id in job.event.relatives for other in self.picked):
            appraisal = self._scorer.appraise(job)
        if not job.work.notice and self._scorer.told.intersection(job.event.later):
            reason = Reason("overtaken", "a later development of it was posted first")
            self.passed_over.append(job.changed(State.EXPIRED, reason=reason))
            return
        if job.work.first_sighting:
            is_told = bool(self._scorer.original(job.event))
            is_fit = not (appraisal.lacks_category or (is_told and appraisal.is_below_floor))
            self._first_places -= is_fit
            is_shown = self._first_places >= 0 and is_fit
            job = job.changed(first_sighting=False, showcase=is_shown)
            if not is_shown:
                template = "already listed when its source was first read (max_first_pass)"
                reason = Reason("max_first_pass", template)
                self.passed_over.append(job.changed(State.BASELINE, reason=reason))
                return
        if appraisal.is_trivial and not job.work.showcase:
            template = "it does not read as news: {basis} (prefer)"
            reason = Reason("prefer", template, basis=appraisal.score.basis)
            self.passed_over.append(job.changed(State.FILTERED, reason=reason))
        elif hold := self._hold(job, appraisal):
            if (mark := _mark(hold.code, job)) != job.work.hold:
                job = job.changed(hold=mark, reason=hold)
            self.passed_over.append(job)
        else:
            self._pick(job, appraisal)

    def _hold(self, job: Job, appraisal: Appraisal) -> Reason | None:
        """Its code is the setting that holds the job."""
        scorer, channel, score = self._scorer, job.channel, appraisal.score
        closed = _closure(scorer, channel)
        if job.work.waits and not closed:
            return None  # it has won its place, and takes it before any other is given
        if appraisal.lacks_category:
            return UNKNOWN_CATEGORY
        if not (job.work.showcase or job.work.notice) and appraisal.is_below_floor:
            if job.work.hold == _mark("min_score", job) and isinstance(job.work.reason, Reason):
                return job.work.reason  # most jobs in most passes, so it is not worded again
            template = "{score} is below {floor:g} (min_score)"
            return Reason("min_score", template, score=score.reason, floor=appraisal.floor)
        if job.event.id in self._news_of and not scorer.original(job.event):
            return Reason("reaction", "it waits for the news that it reacts to")
        if closed:
            return closed
        urgent = job.work.showcase or is_breaking(score.value, scorer.ranked_lists)
        allowed = allowance(channel.max_per_day, channel.quiet.share_of_day(scorer.now), urgent)
        if scorer.posted_today + self._taken >= allowed:
            template = "the {n} posts allowed by this hour are spent (max_per_day)"
            return Reason("max_per_day", template, n=allowed)
        if self._taken >= channel.max_per_pass:
            template = "the pass's {n} places were taken (max_per_pass)"
            return Reason("max_per_pass", template, n=channel.max_per_pass)
        group, limit = appraisal.keywords.group, appraisal.keywords.limit
        if limit is not None and self._groups[group] >= limit:
            template = "the {n} places of the group {group} were taken (keyword_file)"
            return Reason("keyword_file", template, n=limit, group=group)
        return None

    def _pick(self, job: Job, appraisal: Appraisal) -> None:
        scorer, work, event = self._scorer, job.work, job.event
        self.picked.append(
            job.changed(
                State.WRITTEN if work.notice else State.PENDING,
                reason="",
                hold="",
                headline=work.headline or best_headline(event),
                score=appraisal.score.reason,
                reply_to=event.id if work.notice else scorer.original(event),
            )
        )
        self._taken += 1
        self._groups[appraisal.keywords.group] += 1
        self._scorer = replace(scorer, told=scorer.told | {event.id})

    def _priority(self, appraised: Appraised) -> tuple[float, ...]:
        # Work that has waited for search or a model goes first, or newer work could starve it.
        job, appraisal = appraised
        work, published = job.work, job.event.lead.published or 0
        return (
            not work.forced,
            -work.waits,
            bool(work.notice),
            _is_filler(job),
            -round(appraisal.score.value, 4),
            job.event.id in self._news_of,
            *(-count if job.event.story else 0 for count in toll_in(job.event.lead.title)),
            -published,
            work.since,
            work.place,
        )


def expired(job: Job) -> Job:
    hours, held_by = job.channel.max_age_hours, job.work.reason
    reason = Reason("max_age_hours", "not sent within {n:g} hours (max_age_hours)", n=hours)
    if held_by:
        reason = Reason(reason.code, "{why}; last held: {by}", why=reason, by=held_by)
    return job.changed(State.EXPIRED, reason=reason, message=None)


def quiet_reason(channel: ChannelSettings) -> Reason:
    template = "it is quiet during {hours} (quiet_hours)"
    return Reason("quiet_hours", template, hours=channel.quiet_hours)


def _closure(scorer: Scorer, channel: ChannelSettings) -> Reason | None:
    """Why nothing goes out now."""
    if scorer.is_paused:
        return HELD_BY_PAUSE
    return quiet_reason(channel) if channel.quiet.holds(scorer.now) else None


def _is_filler(job: Job) -> bool:
    """An old entry gets only the places that a first reading's news leaves."""
    since = job.work.since - NEWS_HOURS * 3600
    return all(m.subscription and m.published and m.published < since for m in job.event.mentions)


def _mark(rule: str, job: Job) -> str:
    """A hold is said again only for another rule, or once the event has grown."""
    return f"{rule} {len(job.event.mentions)}"


def _news_behind_reactions(pending: Sequence[Appraised]) -> dict[str, str]:
    """For each reaction, the pending event that it answers."""
    events = {job.event.id: job.event for job, _ in pending if not job.work.notice}
    values = {job.event.id: a.score.worth.value for job, a in pending if a.score.worth}
    found = {}
    for event in events.values():
        if event.relatives and reacts(event):
            alike = (e for e in event.relatives if values.get(e, 0) >= _NEWS_FROM)
            others = (events[e] for e in (*event.earlier, *alike) if e in events)
            if news := next((e for e in others if e.id not in event.later and not reacts(e)), None):
                found[event.id] = news.id
    return found
