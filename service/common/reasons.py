"""Why something happened or failed, as data. It is put into words only where it is shown."""

import gettext
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from channels.channel import ChannelError
from scrapers import ScrapeError
from service.common import phrases, plain

N_ = str
"""Marks a template for the catalogue, where no `Reason` or error around it does."""

# A factor above this is not why a score is low.
_COSTLY = 0.7
_SEAM = re.compile("[\u3001-\u9fff\uff01-\uff5e] [\u3001-\u9fff\uff01-\uff5e]")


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
        values = {name: _storable(value) for name, value in values.items()}
        vars(self).update(code=code, template=template, fix=fix, values=values)

    def __str__(self) -> str:
        return worded(self)


Text = Reason | str
"""A plain string is someone else's words, or a reason that format 1 stored."""


class Fault(Exception):
    """The errors of `scrapers` and `channels`, which cannot import this, are built alike."""

    code = "fault"

    def __init__(self, template: str, /, fix: str = "", code: str = "", **values: Any) -> None:
        self.code = code or self.code or template
        self.template, self.fix, self.values = template, fix, values

    def __str__(self) -> str:
        return worded(reason_of(self))


class Invalid(Fault, ValueError):
    """Something that the user wrote cannot be used."""

    code = ""


def phrase(template: str, /, **values: Any) -> Reason:
    """Words that no logic goes by, so that they need no code of their own."""
    return Reason(template, template, **values)


def words_of(error: Exception) -> Text:
    """Of an error that is meant for people, be it ours or a library's."""
    return reason_of(error) if isinstance(error, Fault) else known(str(error))


def at_key(key: Text | Path, cause: Text | Exception) -> Reason:
    """`key` is a setting or a file. Unlike the subject of `about`, it is never translated."""
    cause = words_of(cause) if isinstance(cause, Exception) else cause
    return phrase("{key}: {cause}", key=key, cause=cause)


def known(words: str, templates: tuple[str, ...] = phrases.TEMPLATES) -> Text:
    """English from elsewhere as a reason, if it fits one of the templates."""
    for template, pattern in _patterns(templates):
        if found := pattern.fullmatch(words):
            return phrase(template, **found.groupdict())
    return words


def named(subject: str) -> Text:
    """Such as "source weibo", which is a key in the store and so stays English there."""
    return known(subject, phrases.SUBJECT_TEMPLATES)


@cache
def _patterns(templates: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (t, re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(t)))) for t in templates
    ]


def _storable(value: Any) -> Any:
    if isinstance(value, Exception):
        return reason_of(value)
    return str(value) if isinstance(value, Path) else value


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
    if isinstance(text, str):
        return text
    what, fix = parts(text, language)
    if not (what and fix):
        return what or fix
    return _wording(language).translate(N_("{what}: {fix}")).format(what=what, fix=fix)


def parts(reason: Reason, language: str = "en") -> list[str]:
    """What happened, and its fix."""
    wording = _wording(language)
    templates = (words and wording.translate(words) for words in (reason.template, reason.fix))
    return [wording.fill(t, reason.values) if reason.values else t for t in templates]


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

    def fill(self, template: str, values: Mapping[str, Any]) -> str:
        line = ""
        for words, name, spec, conversion in self.parse(template):
            line = _abutted(line, words)
            if name is not None:
                value = self.convert_field(self._recognised(name, values[name]), conversion)
                line = _abutted(line, self.format_field(value, spec or ""))
        return line

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, dict):
            value = tuple(f"{self.translate(name)} {number:.2f}" for name, number in value.items())
        if isinstance(value, tuple):
            return format_spec.join(worded(text, self._language) for text in value)
        return format(
            worded(value, self._language) if isinstance(value, Text) else value, format_spec
        )

    def _recognised(self, name: str, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(self._recognised(name, each) for each in value)
        if self._language == "en" or not isinstance(value, str):
            return value
        if name == "subject":
            return named(value)
        return known(value) if name in phrases.FIELDS else value


def _abutted(left: str, right: str) -> str:
    """A Chinese template leaves a space for a Latin value, which a Chinese value does not want."""
    seam = left[-2:] + right[:1] if left.endswith(" ") else left[-1:] + right[:2]
    return left.removesuffix(" ") + right.removeprefix(" ") if _SEAM.match(seam) else left + right


_wording = cache(_Wording)
