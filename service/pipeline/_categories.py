from service.store._events import Event

_SITE_LABELS = dict.fromkeys(
    ("剧集", "综艺", "演出", "电影", "音乐", "盛典", "晚会"), "entertainment"
)


def category_of(event: Event) -> str | None:
    """By the first site label that we know."""
    labels = (mention.category for mention in event.mentions)
    return next((_SITE_LABELS[label] for label in labels if label in _SITE_LABELS), None)
