"""A task's system text: guidance that users may replace, then the protocol, which they may not."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

TASKS = (
    "brief",
    "review",
    "verdicts",
    "categories",
    "news",
    "interests",
    "importance",
    "sections",
    "section",
    "points",
    "overview",
)
_STYLE = {
    "zh": "编辑对文风的偏好如下，仅在不违反其他任何规则时采用：",
    "en": "The editor's preferences in style, to follow only where no other rule is against them: ",
}


@dataclass(frozen=True)
class Wording:
    language: str
    style: Mapping[str, str] = field(default_factory=dict)
    """A tone and an emphasis, for the tasks that write."""
    own: Mapping[str, str] = field(default_factory=dict)
    """The user's guidance, by file name."""

    def system(self, task: str, styled: bool = False) -> str:
        guidance, _, protocol = self.text(task).partition("\n---\n")
        parts = [self.own.get(f"{task}.{self.language}.txt", guidance)]
        if styled and self.style:
            parts.append(_STYLE[self.language] + json.dumps(dict(self.style), ensure_ascii=False))
        return "\n\n".join([*parts, protocol])

    def text(self, name: str) -> str:
        return _bundled(f"{name}.{self.language}.txt")


@cache
def _bundled(file_name: str) -> str:
    return (files("prompts") / "texts" / file_name).read_text(encoding="utf-8")
