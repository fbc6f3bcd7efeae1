from service.common.titles import has_chinese
from service.events.developments import toll_in
from service.store.events import Event, Mention

_CHINESE_LENGTHS = range(10, 45)


def best_headline(event: Event) -> str:
    """The first title that has the latest toll, and is a statement of a readable length."""

    def merit(mention: Mention) -> tuple[int, ...]:
        title = mention.title
        is_readable = not has_chinese(title) or len(title) in _CHINESE_LENGTHS
        return toll_in(title), not title.endswith(("?", "？")), is_readable

    return max(event.mentions, key=merit).title
