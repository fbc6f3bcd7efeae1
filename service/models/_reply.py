import json
import re
from contextlib import suppress
from dataclasses import dataclass

from scrapers._text import one_line
from service._calls import CallError
from service.models._faults import BadAnswer, says_gone


@dataclass(frozen=True)
class Reply:
    content: str
    finish_reason: str | None
    tokens: int

    def answer(self) -> str:
        """The content without reasoning or code fences. Raises `CallError` if it is incomplete."""
        if self.finish_reason == "content_filter":
            raise BadAnswer("the host's moderation withheld the answer")
        if self.finish_reason != "stop":
            raise BadAnswer(f"the answer was cut off ({self.finish_reason or 'unfinished'})")
        if "{" not in self.content and says_gone(self.content):
            raise CallError(one_line(self.content, 200))  # a relay's error, passed off as an answer
        with suppress(ValueError, RecursionError):
            json.loads(self.content)
            return self.content  # bare JSON, in which a tag or a fence is only quoted
        # Reasoning can come without its opening tag.
        text = self.content.rpartition("</think>")[2]
        if "<think>" in text:
            raise BadAnswer("the answer is only reasoning")
        fenced = re.fullmatch(r"[^{]*?```\w*(.*)```[^}]*", text, re.DOTALL)
        if not (text := (fenced[1] if fenced else text).strip()):
            raise BadAnswer("the answer is empty")
        return text
