import unicodedata

from service.common.titles import is_bare
from service.editorial.classifier import is_chinese, rate
from service.events.developments import is_reaction, toll_in
from service.store.events import Event

_CHINESE_LENGTHS = range(8, 45)
_FULLEST_LENGTH = 24
_PLAIN = 0.5
# In points of news value.
_FOR_A_STATEMENT = 2
_FOR_DETAIL = 0.5
_AGAINST_A_REACTION = 1.5


def best_headline(event: Event) -> str:
    """Of the statements with the latest toll, the one that says most plainly what happened."""
    titles = event.titles
    return titles[0] if len(titles) == 1 else max(titles, key=_merit)


def reads_well(title: str, language: str) -> bool:
    """It is in the reader's language, and is no teaser."""
    rating = rate(title)
    is_teaser = rating.plainness < _PLAIN if rating else is_bare(title) or " " not in title
    # Any language in the Latin alphabet passes for English.
    is_english = all("LATIN" in unicodedata.name(char, "") for char in title if char.isalpha())
    is_understood = is_chinese(title) if language == "zh" else is_english
    return is_understood and not is_teaser and not title.endswith(("?", "？"))


def _merit(title: str) -> tuple[float, ...]:
    merit = -_AGAINST_A_REACTION * is_reaction(title)
    if rating := rate(title):
        merit += rating.value + _FOR_A_STATEMENT * rating.plainness
        merit += _FOR_DETAIL * min(len(title) / _FULLEST_LENGTH, 1)
        merit -= len(title) not in _CHINESE_LENGTHS
    return not title.endswith(("?", "？")), *toll_in(title), merit
