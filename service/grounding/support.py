"""What the headlines and the cited evidence allow a brief to say."""

from collections.abc import Iterator, Sequence
from datetime import date

from service.grounding.calendar import Fields, known_moments, unsupported_moments
from service.grounding.dates import fields_of, moments_in
from service.grounding.gazetteer import gazetteer
from service.grounding.harm import unsupported_harm
from service.grounding.markup import links_in, markup_in
from service.grounding.names import unfound_names
from service.grounding.numbers import unsupported_numbers
from service.grounding.quantities import quantities_in
from service.grounding.quotations import unfound_quotations
from service.grounding.rumours import without_rumours
from service.grounding.text import is_chinese, plain, visible
from service.store.evidence import Snippet


class Support:
    """The evidence, read once for all of a brief's sentences."""

    def __init__(
        self, cited: Sequence[Snippet], headlines: Sequence[str], today: date, in_chinese: bool
    ) -> None:
        originals = [(headline, today) for headline in headlines] + [
            (text, snippet.published or today)
            for snippet in cited
            for text in (snippet.title, snippet.text, snippet.site)
        ]
        texts = [(plain(text), written) for text, written in originals]
        self.text = "\n".join(text for text, _ in texts)
        self._today = today
        self._translated = {is_chinese(s.title + s.text) for s in cited} == {not in_chinese}
        self._written = " | ".join(visible(text) for text, _ in originals)
        self._named = gazetteer().named_in(self._written)
        self._moments: list[Fields] = [fields_of(s.published) for s in cited if s.published]
        for text, written in texts:
            self._moments += known_moments(moments_in(text, written)[0], text, written)
        self._told = _Account([text for text, _ in texts], today)
        self._affirmed = _Account([without_rumours(text) for text, _ in texts], today)

    def faults(self, sentence: str) -> Iterator[tuple[str, str]]:
        """The kind and the words of each."""
        text = plain(sentence)
        moments, _ = moments_in(text, self._today)
        found = {
            "link": links_in(sentence),
            "markup": markup_in(sentence),
            "date": unsupported_moments(moments, self._moments, self._today),
            "quotation": unfound_quotations(text, self.text),
            "name": unfound_names(sentence, self._written, self._named, self._translated),
        }
        # A rumour may be repeated as one, but supports nothing that is told as a fact.
        yield from self._told.faults(text)
        yield from self._affirmed.faults(without_rumours(text))
        yield from ((kind, words) for kind, faults in found.items() for words in faults)


class _Account:
    """The figures and the harm in some plain texts."""

    def __init__(self, texts: Sequence[str], today: date) -> None:
        self._text, self._today = "\n".join(texts), today
        self._known = [fact for text in texts for fact in quantities_in(self._undated(text))]

    def faults(self, text: str) -> Iterator[tuple[str, str]]:
        for words in unsupported_numbers(self._undated(text), self._known, self._text):
            yield "number", words
        for words in unsupported_harm(text, self._known, self._text):
            yield "harm", words

    def _undated(self, text: str) -> str:
        return moments_in(text, self._today)[1]
