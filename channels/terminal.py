from dataclasses import dataclass
from typing import TextIO

from channels.channel import NotSent, Permit, Receipt, always
from channels.layout import as_text, lay_out
from channels.message import Message
from channels.one_way import OneWay


@dataclass(frozen=True)
class Terminal(OneWay):
    stream: TextIO
    address: str = "terminal"
    seconds_between_posts: float = 0

    def render(self, message: Message) -> list[str]:
        return [as_text(lay_out(message, can_reply=False))]

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        encoding = self.stream.encoding or "utf-8"  # a GBK console has no emoji
        if not permit():
            raise NotSent("the pass ended before the message was sent")
        try:
            self.stream.write(part.encode(encoding, "replace").decode(encoding) + "\n\n")
            self.stream.flush()
        except (OSError, ValueError) as error:
            raise NotSent("cannot print the post: {cause}", cause=str(error)) from error
        return Receipt("")
