import json
import re
from contextlib import suppress
from dataclasses import dataclass

from service.models._faults import BadAnswer, Gone, is_error_text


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
        if is_error_text(self.content):
            raise Gone(self.content)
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
