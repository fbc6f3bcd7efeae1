"""Has the light model rate a digest's likeliest candidates, from their titles and leads."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from prompts.labels import UNSURE, importance_prompt
from service.common.timing import Deadline
from service.config.digests import DigestSettings
from service.context.judge import label
from service.context.run import Pass
from service.stages.digest.importance import Rated

_CANDIDATES_PER_PLACE, _MOST_CANDIDATES = 10, 400


def judged_values(
    run: Pass, digest: DigestSettings, rated: Sequence[Rated], deadline: Deadline
) -> dict[str, int]:
    """By event. `rated` has the best first; feeds take turns, as the rules know little of them."""
    if digest.prefer == "popular" and not digest.interests:
        return {}
    turns: Counter[str] = Counter()

    def turn(numbered: tuple[int, Rated]) -> tuple[int, int]:
        place, lead = numbered[0], numbered[1].event.lead
        # The hot lists are one queue, whose order is worth keeping, and has every other turn.
        queue = lead.source if lead.subscription else ""
        turns[queue] += 1
        return turns[queue] * (max(len(feeds), 1) if queue else 1), place

    feeds = {one.event.lead.source for one in rated if one.event.lead.subscription}
    # The rules know nothing of interests, so what is wanted may be far down.
    most = _MOST_CANDIDATES if digest.interests else _CANDIDATES_PER_PLACE * digest.max_items
    asked = sorted(enumerate(rated), key=turn)[:most]
    entries = {one.event.id: (one.event.lead.title, _lead(one)) for _, one in asked}
    wording = run.settings.wording(digest.language)
    prompt = partial(importance_prompt, wording=wording, interests=digest.interests)
    labels = label(run, list(entries.values()), prompt, deadline)
    answers = ((event, labels.get(entry, UNSURE)) for event, entry in entries.items())
    return {event: int(answer) for event, answer in answers if answer != UNSURE}


def _lead(one: Rated) -> str:
    return next(filter(None, (mention.description for mention in one.event.mentions)), "")
