"""Why something happened or failed, as data. It is put into words only where it is shown."""

import gettext
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from channels.channel import ChannelError
from scrapers import ScrapeError
from service.common import plain

N_ = str
"""Marks a template for the catalogue, where no `Reason` or error around it does."""

# A factor above this is not why a score is low.
_COSTLY = 0.7


@dataclass(frozen=True, init=False)
class Reason:
    code: str
    """What logic and scripts go by."""
    template: str = field(compare=False)
    """In English, and the key to its translations. `{names:, }` joins a collection with commas."""
    values: dict[str, "Text | int | float | tuple[Text, ...] | dict[str, float]"] = field(
        hash=False
    )
    fix: str = field(compare=False)
    """A template too."""

    def __init__(self, code: str, template: str, /, fix: str = "", **values: Any) -> None:
        values = {k: reason_of(v) if isinstance(v, Exception) else v for k, v in values.items()}
        vars(self).update(code=code, template=template, fix=fix, values=values)

    def __str__(self) -> str:
        return worded(self)


Text = Reason | str
"""A plain string is someone else's words, or a reason that format 1 stored."""


class Fault(Exception):
    """The errors of `scrapers` and `channels`, which cannot import this, are built alike."""

    code = "fault"

    def __init__(self, template: str, /, fix: str = "", code: str = "", **values: Any) -> None:
        self.code, self.template, self.fix, self.values = code or self.code, template, fix, values

    def __str__(self) -> str:
        return worded(reason_of(self))


def reason_of(error: Exception) -> Reason:
    if isinstance(error, ScrapeError):
        # A private scraper's subclass may word itself.
        if not hasattr(error, "_wording") or type(error).__str__ is not ScrapeError.__str__:
            return Reason("unreadable", str(error))
        code, template, fix, values = error._wording
        return Reason(code, template, fix, **values)
    if isinstance(error, Fault | ChannelError):
        return Reason(error.code, error.template, error.fix, **error.values)
    return Reason("internal_error", "internal error: {error}", error=repr(error))


def code_of(text: Text) -> str | None:
    return text.code if isinstance(text, Reason) else None


def about(subject: str, cause: Text | Exception) -> Reason:
    return Reason("about", "{subject}: {cause}", subject=subject, cause=cause)


def joined(texts: Iterable[Text], code: str = "several") -> Reason:
    return Reason(code, "{texts:; }", texts=tuple(filter(None, texts)))


def cleaned(text: Text, clean: Callable[[str], str]) -> Text:
    """With `clean` applied to every string in it that could have come from outside."""

    def each(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(each, value))
        return cleaned(value, clean) if isinstance(value, Text) else value

    if isinstance(text, str):
        return clean(text)
    values = {name: each(value) for name, value in text.values.items()}
    return Reason(text.code, text.template if values else clean(text.template), text.fix, **values)


def worded(text: Text, language: str = "en") -> str:
    return text if isinstance(text, str) else ": ".join(filter(None, parts(text, language)))


def parts(reason: Reason, language: str = "en") -> list[str]:
    """What happened, and its fix."""
    wording = _wording(language)
    templates = (words and wording.translate(words) for words in (reason.template, reason.fix))
    return [wording.vformat(t, (), reason.values) if reason.values else t for t in templates]


@dataclass(frozen=True)
class Explanation:
    sentence: str
    """What happened, with no formula. Empty for a reason that is only arithmetic."""
    next_step: str
    arithmetic: tuple[str, ...]
    """Its score, heat, value or similarity, to fold under the sentence."""


def explained(text: Text, language: str = "en") -> Explanation:
    """A reason for a person. `worded` gives it whole on one line, as logs and JSON have it."""
    fixes: list[Text] = []
    sums: list[Text] = []

    def plainly(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(filter(None, map(plainly, value)))
        if not isinstance(value, Reason):
            return value
        template, values, arithmetic = _without_arithmetic(value)
        sums.extend(arithmetic)
        if fix := value.fix or plain.FIXES.get(value.code):
            fixes.append(Reason(value.code, fix, "", **value.values))
        return template and Reason(value.code, template, **{k: plainly(values[k]) for k in values})

    sentence = worded(plainly(text), language)
    steps = dict.fromkeys(worded(fix, language) for fix in fixes)
    arithmetic = tuple(worded(line, language) for line in sums)
    return Explanation(sentence, worded(joined(steps), language), arithmetic)


def _without_arithmetic(reason: Reason) -> tuple[str, dict[str, Any], list[Text]]:
    """The template and values of its sentence, and what that leaves out."""
    values: dict[str, Any] = reason.values
    match reason.code, values:
        case "heat" | "worth", {"heat": _}:
            return "", {}, [reason]
        case "score", {"parts": _} | {"sums": _}:
            places = _sums_in(reason).get("parts", {}).keys() - {"related news", "climb"}
            return N_("it was seen on {places:, }"), {"places": tuple(sorted(places))}, [reason]
        case "min_score", {"score": Reason() as score}:
            sums = _sums_in(score)
            factors = sums.get("factors", {}).items()
            worst = min(((by, name) for name, by in factors if by <= _COSTLY), default=(1, ""))[1]
            template = plain.LOW_SCORE_TEMPLATES.get(worst, plain.LOW_SCORE_TEMPLATES[""])
            if earlier := sums.get("earlier"):
                template = plain.EARLIER_POST_TEMPLATES.get(worst, template)
            return template, {"earlier": earlier or ""}, [reason]
    if template := plain.SENTENCE_TEMPLATES.get(reason.template, ""):
        rest = {name: value for name, value in values.items() if name != "basis"}
        return template, rest, [values.get("basis") or similarity(values["n"])]
    return reason.template, values, []


def _sums_in(score: Reason) -> dict[str, Any]:
    sums = score.values.get("sums")
    return (sums if isinstance(sums, Reason) else score).values


def similarity(score: float) -> Reason:
    return Reason("similarity", "similarity {n:.2f}", n=score)


class _Wording(Formatter):
    def __init__(self, language: str) -> None:
        self._language, folder = language, Path(__file__).with_name("locale")
        self.translate = gettext.translation("messages", folder, [language], fallback=True).gettext

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, dict):
            value = tuple(f"{self.translate(name)} {number:.2f}" for name, number in value.items())
        if isinstance(value, tuple):
            return format_spec.join(worded(text, self._language) for text in value)
        return format(
            worded(value, self._language) if isinstance(value, Text) else value, format_spec
        )


_wording = cache(_Wording)
