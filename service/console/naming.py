"""A source has one name on every page: its label. Reasons hold the name in its settings."""

from collections.abc import Mapping
from typing import Any

from service.common.reasons import Reason, Text

_OF_SOURCES = ("source", "sources", "names", "parts")


def with_labels(text: Text, labels: Mapping[str, str]) -> Text:
    def each(key: str, value: Any) -> Any:
        match value:
            case Reason():
                return with_labels(value, labels)
            case tuple():
                return tuple(each(key, inner) for inner in value)
            case dict():
                renamed = {each(key, name): number for name, number in value.items()}
                return renamed if len(renamed) == len(value) else value  # two may share a label
            case str() if key in _OF_SOURCES:
                name, mark, rank = value.partition(" #")  # a score's parts are like "weibo #1"
                return labels.get(value) or labels.get(name, name) + mark + rank
            case str() if key == "subject" and value.startswith("source "):
                return f"source {each('source', value.removeprefix('source '))}"
        return value

    if not isinstance(text, Reason):
        return text
    values = {key: each(key, value) for key, value in text.values.items()}
    return Reason(text.code, text.template, text.fix, **values)
