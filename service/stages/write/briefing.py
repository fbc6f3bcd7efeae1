"""Has a model write a brief, and lets out only what the check passes."""

from collections.abc import Sequence
from contextlib import suppress

from prompts.brief import Brief, brief_prompt, repair_prompt
from service.common.timing import Deadline, OutOfTime
from service.context.run import Pass
from service.grounding.check import check, pruned
from service.models.faults import ModerationRefusal
from service.store.briefs import Draft, Writing
from service.store.events import Event
from service.store.evidence import Snippet

_HEADLINES_SHOWN = 6
_FAULTS_NAMED = 8
# A repair that hangs must leave time to keep what is sound in the first answer.
_SECONDS_TO_FINISH = 0.5


def write_up(
    run: Pass, event: Event, evidence: Sequence[Snippet], language: str, deadline: Deadline
) -> Writing:
    """One repair, then the offending sentences go, then the whole brief. Raises `OutOfTime`."""
    headlines, today = event.titles[:_HEADLINES_SHOWN], run.local_time.date()
    wording = run.settings.wording(language)
    prompt = brief_prompt(headlines, list(map(_as_data, evidence)), today.isoformat(), wording)
    drafts: list[Draft] = []

    def take(brief: Brief | None) -> None:
        if brief:
            brief = _leaving_room(brief, event, evidence)
            faults = dict.fromkeys(map(str, check(brief, evidence, headlines, today)))
            drafts.append(Draft(brief, tuple(faults)[:_FAULTS_NAMED]))

    with suppress(ModerationRefusal):
        take(run.models.ask(prompt, deadline, event.id) if evidence else None)
    if drafts and drafts[0].faults:
        repair = repair_prompt(prompt, drafts[0].brief, drafts[0].faults, wording)
        with suppress(ModerationRefusal, OutOfTime):
            take(run.models.ask(repair, deadline.less(_SECONDS_TO_FINISH), event.id))
    usable = (pruned(draft.brief, evidence, headlines, today) for draft in reversed(drafts))
    return Writing(tuple(evidence), next(filter(None, usable), None), tuple(drafts))


def _leaving_room(brief: Brief, event: Event, evidence: Sequence[Snippet]) -> Brief:
    """A post has three links at most, and a feed entry's own is always one."""
    entry = next((mention.url for mention in event.mentions if mention.subscription), "")
    cited = (snippet.url for number, snippet in enumerate(evidence, 1) if number in brief.sources)
    if not entry or entry in cited:
        return brief
    return brief.model_copy(update={"sources": brief.sources[:2]})


def _as_data(snippet: Snippet) -> dict[str, str]:
    dated = {"published": snippet.published.isoformat()} if snippet.published else {}
    return {"site": snippet.site, **dated, "title": snippet.title, "text": snippet.text}
