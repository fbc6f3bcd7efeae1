"""A digest's calls to the heavy model, each made only once."""

from contextlib import suppress

from prompts.digest import Line, Lines
from prompts.prompt import Prompt
from service.common.timing import Deadline
from service.context.run import Pass
from service.models.faults import ModerationRefusal
from service.store.digests import Edition
from service.store.table import Table, fingerprint

ANSWERS = Table("step", Lines)


class Steps:
    """With no deadline, only what was answered before is used."""

    def __init__(self, run: Pass, edition: Edition, deadline: Deadline | None) -> None:
        self.failed = set(edition.failed_steps)
        self._run = run
        self._edition = edition.id
        self._deadline = deadline

    def lines(self, prompt: Prompt[Lines]) -> dict[int, Line] | None:
        """By item number; None if the step failed. Raises `OutOfTime`."""
        run, key = self._run, fingerprint(prompt.hash, prompt.data)
        answer = _if_useful(ANSWERS.get(run.store, key))
        if not answer and self._deadline and key not in self.failed:
            with suppress(ModerationRefusal):
                answer = _if_useful(run.models.ask(prompt, self._deadline, self._edition))
            if answer:
                run.commit([ANSWERS.put(key, answer, run.settings.retention_seconds)])
            else:
                self.failed.add(key)
        return {line.item: line for line in answer.lines} if answer else None


def _if_useful(answer: Lines | None) -> Lines | None:
    """One without a word is a failure, and must not answer for the next attempt."""
    return answer if answer and any(any(map(str.isalnum, x.text)) for x in answer.lines) else None
