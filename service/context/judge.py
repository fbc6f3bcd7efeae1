"""Asks the light model for labels: in batches, within the time for triage, and only once."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeVar

from prompts.labels import UNSURE, Labels, verdicts_prompt
from service.common.paging import pages
from service.common.parallel import in_parallel
from service.common.timing import Deadline
from service.config.settings import DAY_SECONDS
from service.context.run import Pass
from service.events.merger import Pair
from service.models.faults import ModerationRefusal
from service.store.table import Table, fingerprint

Entry = TypeVar("Entry", bound=Hashable)

# A small model loses its place in a longer list.
_BATCH = 10
_MOST_PER_PASS = 400
_WORKERS = 4
_CACHE_SECONDS = 7 * DAY_SECONDS
# An answer with no label at all may be a bad moment's, but is not worth a call in every pass.
_USELESS_SECONDS = 3600
# A call ends at the deadline, and what it shows of the model's pace must reach the next task.
_SECONDS_TO_RECORD = 1
_NO_TIME = "the light model had no time for some labels, so the rules' result stands"
LABELS = Table("label", str)


def judge(run: Pass, pairs: Sequence[Pair]) -> dict[Pair, str]:
    return label(run, pairs, partial(verdicts_prompt, wording=run.settings.wording()))


def label(
    run: Pass,
    entries: Sequence[Entry],
    prompt_for: Callable[[Sequence[Entry]], Labels],
    until: Deadline | None = None,
) -> dict[Entry, str]:
    """Entries with no valid answer in time are left out, the last ones first."""
    if not (entries and run.models.serves("light")):
        return {}
    contract = prompt_for([])
    ids = {entry: fingerprint(contract.hash, contract.data, repr(entry)) for entry in entries}
    cached = LABELS.load(run.store, ids.values())
    labels = {entry: cached[ids[entry]] for entry in ids if ids[entry] in cached}
    missing = [entry for entry in ids if entry not in labels][:_MOST_PER_PASS]
    batches = list(pages(missing, _BATCH))
    deadline = until or run.triage_deadline()

    def ask(batch: list[Entry]) -> list[str] | None:
        try:
            return run.models.ask(prompt_for(batch), deadline)
        except ModerationRefusal:
            # One title sinks its batch, and would again in every pass.
            if len(batch) == 1:
                return [UNSURE]
            first, second = ask(batch[: len(batch) // 2]), ask(batch[len(batch) // 2 :])
            return first + second if first and second else None

    answered = 0
    for batch, answers in in_parallel(ask, batches, _WORKERS, deadline.less(-_SECONDS_TO_RECORD)):
        answered += 1
        if answers:
            labels.update(zip(batch, answers, strict=True))
            seconds = _USELESS_SECONDS if set(answers) == {UNSURE} else _CACHE_SECONDS
            run.commit(LABELS.put(ids[entry], labels[entry], seconds) for entry in batch)
    if answered < len(batches) and _NO_TIME not in run.log.warnings:
        run.log.warnings.append(_NO_TIME)
    return labels
