from dataclasses import dataclass
from typing import TextIO

from channels._channel import NotSent
from channels._layout import as_text, lay_out
from channels._message import Message


@dataclass(frozen=True)
class Terminal:
    stream: TextIO
    address: str = "terminal"
    seconds_between_posts: float = 0

    def render(self, message: Message) -> list[str]:
        return [as_text(lay_out(message))]

    def send(self, part: str) -> str:
        try:
            self.stream.write(f"{part}\n\n")
            self.stream.flush()
        except (OSError, UnicodeEncodeError) as error:
            raise NotSent(f"cannot print the post: {error}") from error
        return ""
