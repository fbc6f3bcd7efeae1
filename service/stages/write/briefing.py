"""Has a model write a brief, and lets out only what the check passes."""

from collections.abc import Sequence
from contextlib import suppress

from prompts.brief import Brief, brief_prompt, repair_prompt
from prompts.labels import UNSURE, review_prompt
from prompts.prompt import Answer, Prompt
from service.common.reasons import Reason, Text, code_of
from service.common.timing import Deadline, OutOfTime
from service.context.run import Pass
from service.editorial.classifier import is_chinese
from service.events.headline import reads_well
from service.grounding.check import Violation, check, pruned, statements
from service.models.faults import ModerationRefusal
from service.store.briefs import Draft, Writing
from service.store.events import Event
from service.store.evidence import Snippet

_HEADLINES_SHOWN = 6
_FAULTS_NAMED = 8
# A repair or review that hangs must leave time to keep what is sound in the first answer.
_SECONDS_TO_FINISH = 0.5
_REVIEWED = Reason("reviewed", "a model reviewed it")
_REVIEW_LATE = Reason("not_reviewed", "there was no time for its review")
_REVIEW_FAILED = Reason("not_reviewed", "its review failed")


def write_up(
    run: Pass, event: Event, evidence: Sequence[Snippet], language: str, deadline: Deadline
) -> Writing:
    """One repair, then the offending sentences go, then the whole brief. Raises `OutOfTime`."""
    return _Briefing(run, event, evidence, language).write(deadline) if evidence else Writing(())


class _Briefing:
    def __init__(self, run: Pass, event: Event, evidence: Sequence[Snippet], language: str) -> None:
        self._run, self._event, self._evidence, self._language = run, event, evidence, language
        self._headlines, self._today = event.titles[:_HEADLINES_SHOWN], run.local_time.date()
        self._wording = run.settings.wording(language)
        self._rejected: set[str] = set()
        """By the reviewer. A repair that repeats such a sentence does not clear it."""

    def write(self, deadline: Deadline) -> Writing:
        data, soon = list(map(_as_data, self._evidence)), deadline.less(_SECONDS_TO_FINISH)
        prompt = brief_prompt(self._headlines, data, str(self._today), self._wording)
        drafts = [self._draft(brief, soon)] if (brief := self._ask(prompt, deadline)) else []
        if drafts and drafts[0].faults:
            repair = repair_prompt(prompt, drafts[0].brief, drafts[0].faults, self._wording)
            with suppress(OutOfTime):
                if brief := self._ask(repair, soon):
                    drafts.append(self._draft(brief, soon))
        usable = (
            pruned(draft.brief, self._evidence, self._headlines, self._today, self._rejected)
            for draft in reversed(drafts)
        )
        return Writing(tuple(self._evidence), next(filter(None, usable), None), tuple(drafts))

    def _draft(self, brief: Brief, deadline: Deadline) -> Draft:
        brief = self._fitted(brief)
        review = self._review(brief, deadline) if self._run.settings.prompts.review else ""
        if code_of(review) == _REVIEW_FAILED.code:
            self._run.log.warnings.append(f"“{self._event.lead.title}”: {review}")
        faults = dict.fromkeys(map(str, self._check(brief)))
        return Draft(brief, tuple(faults)[:_FAULTS_NAMED], review)

    def _fitted(self, brief: Brief) -> Brief:
        """Without what its post would not show, which is then worth no repair."""
        is_foreign = is_chinese(brief.headline) != (self._language == "zh")
        if is_foreign or reads_well(self._event.lead.title, self._language):
            brief = brief.model_copy(update={"headline": ""})
        # A post has three links at most, and an entry's own is always one.
        entry = self._event.entry and self._event.entry.text_url
        if entry and entry not in (snippet.url for snippet in self._cited(brief)):
            return brief.model_copy(update={"sources": brief.sources[:2]})
        return brief

    def _review(self, brief: Brief, deadline: Deadline) -> Text:
        """Says how it went. One that goes wrong rejects nothing."""
        failed = {violation.sentence for violation in self._check(brief)}
        sentences = [sentence for sentence in statements(brief) if sentence not in failed]
        if not (sentences and (cited := list(map(_as_data, self._cited(brief))))):
            return ""
        prompt = review_prompt(sentences, self._wording, self._headlines, cited, str(self._today))
        try:
            labels = self._ask(prompt, deadline)
        except OutOfTime:
            return _REVIEW_LATE
        if not labels or set(labels) == {UNSURE}:
            return _REVIEW_FAILED
        self._rejected |= {s for s, label in zip(sentences, labels, strict=True) if label == "no"}
        return _REVIEWED

    def _check(self, brief: Brief) -> list[Violation]:
        return check(brief, self._evidence, self._headlines, self._today, self._rejected)

    def _cited(self, brief: Brief) -> list[Snippet]:
        return [s for number, s in enumerate(self._evidence, 1) if number in brief.sources]

    def _ask(self, prompt: Prompt[Answer], deadline: Deadline) -> Answer | None:
        try:
            return self._run.models.ask(prompt, deadline, self._event.id)
        except ModerationRefusal:
            return None


def _as_data(snippet: Snippet) -> dict[str, str]:
    dated = {"published": snippet.published.isoformat()} if snippet.published else {}
    return {"site": snippet.site, **dated, "title": snippet.title, "text": snippet.text}
