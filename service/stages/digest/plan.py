"""Puts each item in one section."""

from collections.abc import Callable, Sequence
from functools import partial

from prompts.labels import sections_prompt
from service.common.timing import Deadline, OutOfTime
from service.config.digests import DigestSettings, SectionSettings
from service.context.judge import label
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.stages.digest.group_sections import sources_by_title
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
    """Its own; or the usual ones, and then one for each group of feeds."""
    if digest.sections:
        return digest.sections
    usual = (SectionSettings(title=titles[language], categories=kinds) for titles, kinds in _USUAL)
    sections = {section.title.casefold(): section for section in usual}
    for title, sources in sources_by_title(digest).items():
        section = sections.get(title.casefold()) or SectionSettings(title=title)
        more = {"sources": (*section.sources, *sources)}
        sections[title.casefold()] = section.model_copy(update=more)
    return tuple(sections.values())


def plan(
    run: Pass,
    digest: DigestSettings,
    items: Sequence[DigestItem],
    language: str,
    deadline: Deadline | None,
) -> tuple[str, ...]:
    """With no deadline, by the rules alone. Raises `OutOfTime`."""
    sections, names = sections_of(digest, language), run.settings.source_names
    allowance = allowance_in(run)
    screens = {section.title: Screen(section.keywords, allowance) for section in sections}
    # A section of a group lists sources alone, though one of them may be named like a group.
    members = {
        s.title: names.sources(s.sources) if digest.sections else s.sources for s in sections
    }

    def has_word(section: SectionSettings, item: DigestItem) -> bool:
        return bool(screens[section.title].judge(item.titles).group)

    def by_source(item: DigestItem) -> str | None:
        """An earlier section may still claim it by a word."""
        for source in item.sources:
            if any(source in sources for sources in members.values()):
                return next(
                    s.title for s in sections if source in members[s.title] or has_word(s, item)
                )
        return None

    settled = {item.event: title for item in items if (title := by_source(item))}
    # One that names only sources takes nothing else.
    topics = [s for s in sections if not s.sources or s.about or s.categories or s.include]
    rest = [item for item in items if item.event not in settled]
    labels = _labels(run, rest, topics, language, deadline) if deadline and topics else {}
    placed = tuple(
        settled.get(item.event)
        or labels.get(item.titles[0])
        or _by_rule(item, topics, has_word)
        or OTHER[language]
        for item in items
    )
    tell_of_patterns(run, f"sections of digest {digest.name}", screens.values())
    return placed


def _labels(
    run: Pass,
    items: Sequence[DigestItem],
    sections: Sequence[SectionSettings],
    language: str,
    deadline: Deadline,
) -> dict[str, str]:
    """By headline. Only a section that exists counts; the rules place the rest."""
    meanings = {s.title: s.about or ", ".join(s.categories) for s in sections}
    prompt = partial(sections_prompt, wording=run.settings.wording(language), sections=meanings)
    labels = label(run, [item.titles[0] for item in items], prompt, deadline)
    if not deadline.remaining and run.models.serves("light") and len(labels) < len(items):
        raise OutOfTime
    return {headline: answer for headline, answer in labels.items() if answer in meanings}


def _by_rule(
    item: DigestItem,
    sections: Sequence[SectionSettings],
    has_word: Callable[[SectionSettings, DigestItem], bool],
) -> str | None:
    by_word = (s for s in sections if has_word(s, item))
    by_category = (s for s in sections if item.category in (*s.categories, s.title.lower()))
    return next((section.title for section in (*by_word, *by_category)), None)
