"""Has the light model read titles: where the classifier is in doubt, and for interests."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from prompts.labels import UNSURE, Labels, categories_prompt, interests_prompt, news_prompt
from service.context.jobs import Job
from service.context.judge import label
from service.context.run import Pass
from service.editorial.lexicon import CATEGORIES
from service.events.headline import best_headline
from service.events.worth import NEWS, SOFT
from service.stages.select.scorer import Appraisal, Scorer
from service.store.events import EVENTS, Event
from service.store.outbox import State

# An event further below the floor can wait until it grows.
_WORTH_ASKING_FROM = 0.5
_DOUBTFUL_VALUES = (SOFT + 0.1, NEWS - 0.2)


def triage(run: Pass, scorer: Scorer, jobs: Sequence[Job]) -> list[Job]:
    """The jobs, with what the model said."""
    if not run.models.serves("light"):
        return list(jobs)
    pending = [job for job in jobs if job.work.state == State.PENDING and not job.work.notice]
    appraised = sorted(
        ((job, scorer.appraise(job)) for job in pending), key=lambda p: -p[1].score.value
    )
    live = [(job, appraisal) for job, appraisal in appraised if not appraisal.veto]
    wording, wanted = run.settings.wording(), scorer.channel.interests
    categories = _ask(
        run,
        [job for job, appraisal in appraised if _needs_category(job, appraisal)],
        partial(categories_prompt, wording=wording, categories=CATEGORIES),
    )
    news = _ask(
        run,
        [job for job, appraisal in live if _may_be_news(scorer, job, appraisal)],
        partial(news_prompt, wording=wording),
    )
    interests = _ask(
        run,
        [job for job, _ in live if wanted and job.work.interest is None],
        partial(interests_prompt, wording=wording, interests=wanted),
    )

    def informed(event: Event) -> Event:
        return replace(
            event,
            triaged_as=categories.get(event.id, event.triaged_as),
            judged_news=news.get(event.id, event.judged_news),
        )

    # These two hold for every channel, so they are stored with the events.
    run.commit(
        EVENTS.put(event.id, informed(event), run.settings.retention_seconds)
        for event in EVENTS.load(run.store, categories | news).values()
    )
    return [
        replace(job, event=informed(job.event)).changed(
            interest=interests.get(job.event.id, job.work.interest)
        )
        for job in jobs
    ]


def _needs_category(job: Job, appraisal: Appraisal) -> bool:
    is_near = appraisal.score.value >= _WORTH_ASKING_FROM * appraisal.floor
    return appraisal.wants_category and job.event.triaged_as is None and is_near


def _may_be_news(scorer: Scorer, job: Job, appraisal: Appraisal) -> bool:
    """The classifier is in doubt, and the answer decides whether it passes the floor."""
    low, high = _DOUBTFUL_VALUES
    worth = appraisal.score.worth
    if job.event.judged_news is not None or not (worth and low <= worth.value <= high):
        return False
    judged = (replace(job, event=replace(job.event, judged_news=a)) for a in ("no", "yes"))
    if_not, if_so = (scorer.appraise(one).score.value for one in judged)
    return if_not < appraisal.floor <= if_so


def _ask(
    run: Pass, jobs: Sequence[Job], prompt: Callable[[Sequence[str]], Labels]
) -> dict[str, str]:
    """By event; "" where the model could not tell."""
    titles = {job.event.id: best_headline(job.event) for job in jobs}
    labels = label(run, list(titles.values()), prompt)
    return {event: labels[t].replace(UNSURE, "") for event, t in titles.items() if t in labels}
