"""A gateway that fails for several calls, and so for several passes."""

from dataclasses import dataclass, field
from random import Random

from tests.world.server import HANG_UP, Call
from tests.world.telegram import CHANNEL, Telegram, is_ping, refusal

BAD_GATEWAY = refusal(502, "Bad Gateway")
_CALLS = (3, 10)
# Whether Telegram carries the calls out, what it answers, and whether only sends fail.
_KINDS = {
    "502 to every call": (False, BAD_GATEWAY, False),
    "every request dropped": (False, HANG_UP, False),
    "every reply dropped": (True, HANG_UP, False),
    "502 to sends, while getMe answers": (False, BAD_GATEWAY, True),
}


@dataclass
class Outage:
    kind: str
    calls_left: int
    doubts: int = 0
    """The posts sent into it."""
    passes: set[int] = field(default_factory=set)

    @classmethod
    def at_random(cls, random: Random) -> "Outage":
        return cls(random.choice(list(_KINDS)), random.randint(*_CALLS))

    @property
    def is_of_sends_only(self) -> bool:
        return _KINDS[self.kind][2]

    def answer(self, telegram: Telegram, call: Call, pass_number: int) -> object:
        is_carried_out, answer, _ = _KINDS[self.kind]
        is_send = call.path.endswith("/sendMessage")
        if self.is_of_sends_only and not is_send:
            return telegram.handle(call)
        self.calls_left -= 1
        self.passes.add(pass_number)
        self.doubts += is_send and not is_ping(call) and call.form["chat_id"] == CHANNEL
        if is_carried_out:
            telegram.handle(call)
        return answer
