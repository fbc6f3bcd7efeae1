"""The grounding check: what in a brief is unsupported, and what is left without it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from prompts.brief import Brief
from service.common.titles import terms
from service.grounding.restating import restates
from service.grounding.sentences import breaks_off, lacks_an_end, sentences
from service.grounding.support import Support
from service.grounding.text import is_chinese, plain, visible
from service.store.evidence import Snippet

_LONGEST_TEXT = 40
_WORDING = {
    "affirmed": "the cited evidence denies “{}”",
    "attachment": "the cited evidence gives the figure “{}” for something else",
    "denied": "the cited evidence does not deny it: “{}”",
    "direction": "the cited evidence says the opposite of “{}”",
    "done": "in the cited evidence, “{}” is only planned, expected or alleged",
    "roles": "in “{}”, the roles are the other way round in the cited evidence",
    "unhedged": "in the cited evidence, “{}” is only planned, expected or alleged",
    "unsupported": "nothing in the cited evidence says “{}”",
    "citation": "there is no evidence numbered {}",
    "harm": "what is said of “{}” is not what the cited evidence says",
    "link": "the link or handle “{}” is not allowed",
    "markup": "the markup “{}” is not allowed",
    "restated": "the summary only rewords the headline",
    "review": "a second reader finds that “{}” does not follow from the cited evidence",
    "unfinished": "the sentence that ends “{}” is cut off",
}


@dataclass(frozen=True)
class Violation:
    kind: str
    """number, date, quotation, name, or a key of `_WORDING`."""
    text: str
    """The offending words."""
    sentence: str
    """The sentence or point that holds them; empty if it is about the whole brief."""

    def __str__(self) -> str:
        usual = f"the {self.kind} “{{}}” is not in the cited evidence"
        return _WORDING.get(self.kind, usual).format(self.text)


def check(
    brief: Brief,
    evidence: Sequence[Snippet],
    headlines: Sequence[str],
    today: date,
    rejected: Collection[str] = (),
) -> list[Violation]:
    """Support comes only from the headlines and from the evidence that the brief cites.

    `rejected` are the sentences that a second reader would not pass.
    """
    real = _real_sources(brief, evidence)
    support = support_for(brief, evidence, headlines, today)
    summary, why = _stripped(brief.summary), reasons(brief)

    found = [Violation("citation", str(n), "") for n in brief.sources if n not in real]
    for part in statements(brief):
        found += _unsupported(part, support, part in why)
        if part in rejected:
            found.append(Violation("review", part[:_LONGEST_TEXT], part))
        if breaks_off(part) or ([part] == summary[-1:] and lacks_an_end(part, support.text)):
            found.append(Violation("unfinished", part[-_LONGEST_TEXT // 2 :], part))
    if restates(brief.summary, headlines, support.text):
        found.append(Violation("restated", brief.summary[:_LONGEST_TEXT], ""))
    return list(dict.fromkeys(found))


def pruned(
    brief: Brief,
    evidence: Sequence[Snippet],
    headlines: Sequence[str],
    today: date,
    rejected: Collection[str] = (),
) -> Brief | None:
    """Without the offending sentences, and passing `check`. None if no real summary is left."""
    # What is left is checked again: it may now only reword the headline.
    while violations := check(brief, evidence, headlines, today, rejected):
        bad = {violation.sentence for violation in violations}
        summary, sources = _without(brief.summary, bad), _real_sources(brief, evidence)
        if not summary or not sources:
            return None
        if summary != brief.summary and not _tells(summary, [evidence[n - 1] for n in sources]):
            return None
        points = tuple(point for point in brief.points if point.strip() not in bad)
        left = Brief(
            summary=summary,
            why=_without(brief.why, bad),
            points=points,
            sources=sources,
            headline="" if brief.headline in bad else brief.headline,
        )
        if left == brief:
            return None
        brief = left
    return brief


def statements(brief: Brief) -> list[str]:
    """The parts that stand or fall one by one."""
    parts = (*sentences(brief.summary), *sentences(brief.why), *brief.points, brief.headline)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def reasons(brief: Brief) -> list[str]:
    return _stripped(brief.why)


def _stripped(text: str) -> list[str]:
    return [sentence.strip() for sentence in sentences(text)]


def support_for(
    brief: Brief, evidence: Sequence[Snippet], headlines: Sequence[str], today: date
) -> Support:
    cited = tuple(evidence[number - 1] for number in _real_sources(brief, evidence))
    return support_of(cited, tuple(headlines), today, is_chinese(brief.summary))


# A brief is checked again after a review, a repair or a cut.
support_of = lru_cache(4)(Support)


def _real_sources(brief: Brief, evidence: Sequence[Snippet]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(n for n in brief.sources if 1 <= n <= len(evidence)))


def _without(text: str, bad: set[str]) -> str:
    return "".join(sentence for sentence in sentences(text) if sentence.strip() not in bad).strip()


def _tells(summary: str, cited: Sequence[Snippet]) -> bool:
    """A stock sentence, such as 后续安排未知, cannot stand as a summary alone."""
    said, evidence = terms(plain(summary)), plain(" ".join(s.title + " " + s.text for s in cited))
    if is_chinese(summary) != is_chinese(evidence):
        return len(said) > 5
    return len(said & terms(evidence)) > 1


def _unsupported(sentence: str, support: Support, is_reason: bool) -> Iterator[Violation]:
    written, folded = visible(sentence), plain(sentence)
    for kind, words in dict.fromkeys(support.faults(sentence, is_reason)):
        # Show the capitals and the traditional characters that the model used.
        if len(written) == len(folded) and (at := folded.find(words)) >= 0:
            words = written[at : at + len(words)]
        yield Violation(kind, words[:_LONGEST_TEXT], sentence)
