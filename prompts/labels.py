"""The tasks that ask for one label for each entry of a list, aligned by position."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from prompts.prompt import Prompt
from prompts.wording import Wording

UNSURE = "unsure"
_VERDICTS = ("same", "follow-up", "different")
_TITLE_LENGTH = 150
_LEAD_LENGTH = 160

Labels = Prompt[list[str]]


def verdicts_prompt(pairs: Sequence[tuple[str, str]], wording: Wording) -> Labels:
    """Whether the second title of each pair tells of the same event as the first."""
    entries = [
        {"earlier": one[:_TITLE_LENGTH], "new": other[:_TITLE_LENGTH]} for one, other in pairs
    ]
    return _prompt("verdicts", wording, entries, _VERDICTS, {})


def categories_prompt(titles: Sequence[str], wording: Wording, categories: Sequence[str]) -> Labels:
    return _prompt("categories", wording, _titled(titles), categories, {})


def news_prompt(titles: Sequence[str], wording: Wording) -> Labels:
    return _prompt("news", wording, _titled(titles), ("yes", "no"), {})


def interests_prompt(titles: Sequence[str], wording: Wording, interests: str) -> Labels:
    return _prompt("interests", wording, _titled(titles), ("yes", "no"), {"interests": interests})


def importance_prompt(
    entries: Sequence[tuple[str, str]], wording: Wording, interests: str
) -> Labels:
    """Each entry is a title and its lead, and gets a value from 0 to 3."""
    shown = [
        {"title": title[:_TITLE_LENGTH], "lead": lead[:_LEAD_LENGTH]} for title, lead in entries
    ]
    return _prompt("importance", wording, shown, ("3", "2", "1", "0"), {"interests": interests})


def sections_prompt(titles: Sequence[str], wording: Wording, sections: Mapping[str, str]) -> Labels:
    """`sections` says what each is about."""
    return _prompt("sections", wording, _titled(titles), list(sections), {"sections": sections})


def review_prompt(
    sentences: Sequence[str],
    wording: Wording,
    headlines: Sequence[str],
    evidence: Sequence[Mapping[str, str]],
    today: str,
) -> Labels:
    """Whether each sentence of a brief follows from the evidence. No light model reads so well."""
    entries = [{"sentence": sentence} for sentence in sentences]
    context = {"today": today, "headlines": headlines, "evidence": evidence}
    return replace(_prompt("review", wording, entries, ("yes", "no"), context), tier="heavy")


def _titled(titles: Sequence[str]) -> list[dict[str, str]]:
    return [{"title": title[:_TITLE_LENGTH]} for title in titles]


def _prompt(
    task: str,
    wording: Wording,
    entries: Sequence[Mapping[str, str]],
    labels: Sequence[str],
    context: Mapping[str, object],
) -> Labels:
    count, allowed = len(entries), [*labels, UNSURE]
    numbered = [{"number": number, **entry} for number, entry in enumerate(entries, 1)]
    answers = {
        "type": "array",
        "items": {"type": "string", "enum": allowed},
        "minItems": count,
        "maxItems": count,
    }
    return Prompt(
        task=task,
        version=1,
        tier="light",
        system=wording.system(task),
        data=json.dumps({**context, "entries": numbered}, ensure_ascii=False),
        schema={
            "type": "object",
            "properties": {"labels": answers},
            "required": ["labels"],
            "additionalProperties": False,
        },
        temperature=0,
        max_tokens=50 + count * (4 + max(map(len, allowed))),
        parse=partial(_parse, count=count, allowed=allowed),
    )


def _parse(answer: str, count: int, allowed: Sequence[str]) -> list[str]:
    match json.loads(answer):
        case {"labels": list(labels)} if len(labels) == count:
            spellings = {_tidy(label): label for label in allowed}
            return [spellings.get(_tidy(label), UNSURE) for label in labels]
    # With one missing, no label can be matched to its entry.
    raise ValueError(f"not {count} labels")


def _tidy(label: object) -> str:
    return str(label).strip().lower().replace("_", "-")
