"""Has the light model read titles: for a category where the rules gave none, and for interests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from prompts.labels import UNSURE, categories_prompt, interests_prompt
from service.context.jobs import Job
from service.context.judge import label
from service.context.run import Pass
from service.editorial.lexicon import CATEGORIES
from service.stages.select.scorer import Appraisal, Scorer
from service.store.events import EVENTS
from service.store.outbox import State

# An event further below the floor can wait until it grows.
_WORTH_ASKING_FROM = 0.5


def triage(run: Pass, scorer: Scorer, jobs: Sequence[Job]) -> list[Job]:
    """The jobs, with what the model said."""
    if not run.models.serves("light"):
        return list(jobs)
    pending = [job for job in jobs if job.work.state == State.PENDING and not job.work.notice]
    appraised = sorted(
        ((job, scorer.appraise(job)) for job in pending), key=lambda p: -p[1].score.value
    )
    live = [(job, appraisal) for job, appraisal in appraised if not appraisal.veto]
    categories = _categories(run, [job for job, found in live if _needs_category(job, found)])
    unasked = [job for job, _ in live if scorer.channel.interests and job.work.interest is None]
    prompt = partial(
        interests_prompt, wording=run.settings.wording(), interests=scorer.channel.interests
    )
    interests = label(run, [job.event.lead.title for job in unasked], prompt)

    def informed(job: Job) -> Job:
        event = replace(job.event, triaged_as=categories.get(job.event.id, job.event.triaged_as))
        interest = interests.get(event.lead.title, job.work.interest)
        return replace(job, event=event).changed(interest=interest)

    return list(map(informed, jobs))


def _needs_category(job: Job, appraisal: Appraisal) -> bool:
    is_near = appraisal.score.value >= _WORTH_ASKING_FROM * appraisal.floor
    return appraisal.wants_category and job.event.triaged_as is None and is_near


def _categories(run: Pass, jobs: Sequence[Job]) -> dict[str, str]:
    """By event. They are stored with the events, for every channel."""
    prompt = partial(categories_prompt, wording=run.settings.wording(), categories=CATEGORIES)
    labels = label(run, [job.event.lead.title for job in jobs], prompt)
    found = {
        job.event.id: labels[job.event.lead.title].replace(UNSURE, "")
        for job in jobs
        if job.event.lead.title in labels
    }
    run.commit(
        EVENTS.put(
            event.id, replace(event, triaged_as=found[event.id]), run.settings.retention_seconds
        )
        for event in EVENTS.load(run.store, found).values()
    )
    return found
