"""Makes a window's edition, and says of each event why it is in the digest or not."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from statistics import fmean

from service.common.reasons import Reason, Text, code_of
from service.common.timing import Deadline
from service.config.channels import ChannelSettings
from service.config.digests import DigestSettings
from service.context.jobs import Job
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.stages.digest.choice import Choice
from service.stages.digest.importance import NEUTRAL_VALUE, Importance, Rated
from service.stages.digest.items import researched
from service.stages.digest.likeness import Likeness
from service.stages.digest.pool import Window, earlier_news, jobs_in, reader_of
from service.stages.digest.previews import is_past
from service.stages.digest.rating import judged_values
from service.stages.digest.stories import Story, stories_of
from service.stages.select.dismissals import DISMISSED, is_dismissed
from service.stages.select.scorer import UNKNOWN_CATEGORY, Scorer
from service.stages.select.screening import allowance_in, tell_of_patterns, too_slow
from service.store.digests import EDITIONS, Candidate, Edition, Stage, edition_id

_RECENT_DAYS = 7
_COMPARED = 500
# What is left after rating and research is for the heavy model.
_SHARE_OF_PASS = 0.7
_PAST = Reason("preview", "it looks ahead to a day that has passed")


def gather(
    run: Pass, digest: DigestSettings, day: date, start: float, end: float, repeats: bool = False
) -> Edition:
    """A new edition, with nothing written yet. With `repeats`, earlier ones do not count."""
    earlier = [] if repeats else _recent_editions(run, digest, day)
    told = {c.event: e.date for e in earlier for c in e.candidates if _is_told(c)}
    window = Window(start, end, *((last.start, last.end) for last in earlier[:1]))
    deadline = run.deadline(_SHARE_OF_PASS)
    rated = _rated(run, digest, window, told, deadline.less(deadline.remaining / 2))
    objections = {one.event.id: _objection(run, digest, one, told, end) for one in rated}
    # What a filter would drop by itself may still be the development of a story that passes.
    usable = [one for one in rated if not _is_barred(objections[one.event.id], one)]
    best = {one.event.id: one.event for one in usable[:_COMPARED]}
    likeness = Likeness(best.values())
    stories = [
        story
        for story in stories_of(usable, best, likeness)
        if not all(objections[member.event.id] for member in story.members)
    ]
    last_titles = [item.titles for last in earlier[:1] for item in last.items]
    choice = Choice(digest, run.sources, likeness, last_titles)
    candidates = [c for story, reason in choice.among(stories) for c in _fates(story, reason)]
    placed = {candidate.event for candidate in candidates}
    rest = (one for one in rated if one.event.id not in placed)
    candidates += (_candidate(one, objections[one.event.id] or _PAST) for one in rest)
    language = digest.language or run.settings.language
    items, lacks_research = researched(run, choice.chosen, language, deadline)
    return Edition(
        name=digest.name,
        date=str(day),
        start=start,
        end=end,
        candidates=tuple(candidates),
        items=items,
        lacks_research=lacks_research,
    )


def _recent_editions(run: Pass, digest: DigestSettings, day: date) -> list[Edition]:
    """Newest first."""
    days = (day - timedelta(days=back) for back in range(1, _RECENT_DAYS + 1))
    editions = EDITIONS.load(run.store, (edition_id(digest.name, earlier) for earlier in days))
    return [edition for edition in editions.values() if edition.stage == Stage.RELEASED]


def _is_told(candidate: Candidate) -> bool:
    return not candidate.left_out or code_of(candidate.left_out) == "told"


def _rated(
    run: Pass, digest: DigestSettings, window: Window, told: Mapping[str, str], deadline: Deadline
) -> list[Rated]:
    """The best first."""
    reader = reader_of(run, digest)
    jobs = jobs_in(run, reader, window)
    known = {*told, *(job.event.id for job in jobs)}
    untold = (news for job in jobs for news in job.event.earlier if news not in known)
    jobs += earlier_news(run, reader, untold, window)
    scorer, importance = _scorer(run, digest, reader, jobs), Importance(digest, jobs)
    rated = _best_first(importance.rate(job, scorer.appraise(job)) for job in jobs)
    tell_of_patterns(run, f"keywords of digest {digest.name}", [scorer.screen])
    if not run.models.serves("light"):
        return rated
    wanted = [one for one in rated if not _objection(run, digest, one, told, window.end)]
    values = judged_values(run, digest, wanted, deadline)
    # What neither could rate must not pass all that the model read and found wanting.
    usual = min(fmean(values.values()), NEUTRAL_VALUE) if values else None
    judged = (values.get(one.event.id, usual if one.value is None else None) for one in rated)
    pairs = zip(rated, judged, strict=True)
    return _best_first(importance.rate(one.job, one.appraisal, value) for one, value in pairs)


def _scorer(
    run: Pass, digest: DigestSettings, reader: ChannelSettings, jobs: Sequence[Job]
) -> Scorer:
    return Scorer(
        channel=reader,
        sources=run.sources,
        now=run.local_time,
        ranked_lists=0,
        posted_today=0,
        relatives={job.event.id: job.event for job in jobs},
        told=frozenset(),
        category_of=run.category,
        screen=Screen(digest.keywords, allowance_in(run)),
    )


def _best_first(rated: Iterable[Rated]) -> list[Rated]:
    return sorted(rated, key=lambda one: -one.merit)


def _objection(
    run: Pass, digest: DigestSettings, one: Rated, told: Mapping[str, str], end: float
) -> Text:
    event, appraisal = one.event, one.appraisal
    # A development has an event of its own, so it is not among those that were told.
    if earlier := next((other for other in (event.id, *event.later) if other in told), None):
        return Reason("told_before", "the digest of {date} told it", date=told[earlier])
    if is_dismissed(run, event, *run.settings.channels_of(digest)):
        return DISMISSED
    if appraisal.veto or appraisal.lacks_category:
        return appraisal.veto or UNKNOWN_CATEGORY
    if appraisal.keywords.undecided:
        return too_slow([appraisal.keywords.undecided])
    return _PAST if all(is_past(m, end, run.settings.zone) for m in event.mentions) else ""


def _is_barred(objection: Text, one: Rated) -> bool:
    is_development = one.event.earlier and code_of(objection) in ("include", "categories")
    return bool(objection) and not is_development


def _fates(story: Story, reason: Reason | None) -> Iterator[Candidate]:
    title = story.lead.event.lead.title
    yield _candidate(story.lead, reason, story.merit)
    under = Reason("told", "its story is told under “{title}”", title=title)
    yield from (_candidate(one, reason or under) for one in story.members if one is not story.lead)
    done = Reason("preview", "it looks ahead to what has since happened: “{title}”", title=title)
    yield from (_candidate(one, done) for one in story.previews)


def _candidate(one: Rated, left_out: Text | None, merit: float | None = None) -> Candidate:
    score = round(merit or one.merit, 2)
    return Candidate(event=one.event.id, title=one.event.lead.title, score=score, left_out=left_out)
