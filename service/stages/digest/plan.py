"""Puts each item in one section."""

from collections.abc import Mapping, Sequence
from functools import partial

from prompts.labels import sections_prompt
from service.common.timing import Deadline, OutOfTime
from service.config.digests import DigestSettings, SectionSettings
from service.context.judge import label
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.stages.select.screening import allowance_in, tell_of_patterns
from service.store.digests import DigestItem

OTHER = {"zh": "其他", "en": "Other news"}
_USUAL = (
    ({"zh": "时政", "en": "Policy"}, ("policy",)),
    ({"zh": "国际", "en": "World"}, ("world",)),
    ({"zh": "财经", "en": "Business"}, ("finance",)),
    ({"zh": "科技", "en": "Science and technology"}, ("tech", "science")),
    ({"zh": "社会", "en": "Society"}, ("society", "safety")),
    ({"zh": "文体", "en": "Sport and culture"}, ("sports", "entertainment")),
)


def sections_of(digest: DigestSettings, language: str) -> Sequence[SectionSettings]:
    usual = (SectionSettings(title=titles[language], categories=kinds) for titles, kinds in _USUAL)
    return digest.sections or tuple(usual)


def plan(
    run: Pass,
    digest: DigestSettings,
    items: Sequence[DigestItem],
    language: str,
    deadline: Deadline | None,
) -> tuple[str, ...]:
    """With no deadline, by the rules alone. Raises `OutOfTime`."""
    sections = sections_of(digest, language)
    meanings = {s.title: s.about or ", ".join(s.categories) for s in sections}
    prompt = partial(sections_prompt, wording=run.settings.wording(language), sections=meanings)
    labels = label(run, [item.titles[0] for item in items], prompt, deadline) if deadline else {}
    if (
        deadline
        and not deadline.remaining
        and run.models.serves("light")
        and len(labels) < len(items)
    ):
        raise OutOfTime
    # Only a section that exists counts; the rules place whatever the model did not.
    answers = (labels.get(item.titles[0], "") for item in items)
    allowance = allowance_in(run)
    screens = {section.title: Screen(section.keywords, allowance) for section in sections}
    placed = tuple(
        answer if answer in meanings else _by_rule(item, sections, screens) or OTHER[language]
        for item, answer in zip(items, answers, strict=True)
    )
    tell_of_patterns(run, f"sections of digest {digest.name}", screens.values())
    return placed


def _by_rule(
    item: DigestItem, sections: Sequence[SectionSettings], screens: Mapping[str, Screen]
) -> str | None:
    by_word = (s for s in sections if screens[s.title].judge(item.titles).group)
    by_category = (s for s in sections if item.category in (*s.categories, s.title.lower()))
    return next((section.title for section in (*by_word, *by_category)), None)
