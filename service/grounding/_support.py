"""What the headlines and the cited evidence allow a brief to say."""

from collections.abc import Iterator, Sequence
from datetime import date

from service.grounding._calendar import Fields, known_moments, unsupported_moments
from service.grounding._dates import fields_of, moments_in
from service.grounding._gazetteer import gazetteer
from service.grounding._markup import links_in, markup_in
from service.grounding._names import unfound_names
from service.grounding._numbers import unsupported_harm, unsupported_numbers
from service.grounding._quantities import Quantity, quantities_in
from service.grounding._quotations import unfound_quotations
from service.grounding._text import is_chinese, plain
from service.search._hit import Snippet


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
        self._translated = any(is_chinese(s.title + s.text) != in_chinese for s in cited)
        self._named = gazetteer().named_in(" | ".join(text for text, _ in originals))
        self._moments: list[Fields] = [fields_of(s.published) for s in cited if s.published]
        self._quantities: list[Quantity] = []
        for text, written in texts:
            moments, rest = moments_in(text, written)
            self._moments += known_moments(moments, text, written)
            self._quantities += quantities_in(rest)

    def faults(self, sentence: str) -> Iterator[tuple[str, str]]:
        """The kind and the words of each."""
        text = plain(sentence)
        moments, rest = moments_in(text, self._today)
        found = {
            "link": links_in(sentence),
            "markup": markup_in(sentence),
            "number": unsupported_numbers(rest, self._quantities, self.text),
            "harm": unsupported_harm(text, self._quantities, self.text),
            "date": unsupported_moments(moments, self._moments, self._today),
            "quotation": unfound_quotations(text, self.text),
            "name": unfound_names(sentence, self.text, self._named, self._translated),
        }
        return ((kind, words) for kind, faults in found.items() for words in faults)
