"""Finds the answer in what a model said."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from service.models.faults import BadAnswer, Dead, ModerationRefusal, is_error_text, is_moderation

Answer = TypeVar("Answer")

_LONGEST_CONTENT = 200_000
_THOUGHT = r"(?:\w+:)?(?:think|thought|reason|reflect|analysis|scratchpad|思考)\w*"
_LANDMARK = re.compile(
    rf"(?P<opening>[<◁‹]\|?(?:begin_of_|start_|channel\|?>|details type=.)?{_THOUGHT}|\[THINK\])"
    rf"|(?P<closing>[<◁‹]\|?(?:/|end_of_|end_){_THOUGHT}[|>▷]|\[/THINK\]|</details>|<channel\|>"
    r'|<\|channel\|>final)|\{(?=\s*"\w+"\s*:)',
    re.IGNORECASE,
)
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class Reply:
    content: str = ""
    finish_reason: str | None = None
    tokens: int = 0
    has_reasoned: bool = False
    """Apart from the content."""
    seconds: float = 0

    @property
    def ran_out_reasoning(self) -> bool:
        """It met the cap, and not by rambling in the answer itself."""
        is_answer = re.match(r"\s*(```\w*\s*)?\{", self.content)
        return self.finish_reason == "length" and (self.has_reasoned or not is_answer)

    def answer(self, parse: Callable[[str], Answer]) -> Answer:
        """The last object that `parse` takes. Raises `CallError`."""
        if is_moderation(self.finish_reason or ""):
            raise ModerationRefusal("the host's moderation withheld the answer")
        if self.finish_reason != "stop":
            raise BadAnswer(
                "the answer was cut off ({how})", how=self.finish_reason or "unfinished"
            )
        if is_error_text(self.content):
            raise Dead("{said}", said=self.content)
        if len(self.content) > _LONGEST_CONTENT:
            raise BadAnswer("the answer is far longer than was asked for")
        objects = _objects(_unwrapped(self.content))
        # An object that shares a key with a later one is a draft, and may not stand in for it.
        faults, later_keys = [], set[str]()
        for text, keys in reversed(objects):
            if keys & later_keys:
                break
            try:
                return parse(_unwrapped(text))
            except (ValueError, RecursionError) as error:
                faults.append(str(error))
                later_keys |= keys
        raise BadAnswer("invalid answer ({why})", why=faults[0] if faults else "not a JSON object")


def _unwrapped(text: str) -> str:
    """What a JSON string holds, or the one object in an envelope such as `{"result": …}`."""
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case str(inner):
                return inner
            case dict(envelope) if [type(inner) for inner in envelope.values()] == [dict]:
                [(name, inner)] = envelope.items()
                return json.dumps(None if re.match(_THOUGHT, name) else inner)
    return text


def _objects(content: str) -> list[tuple[str, set[str]]]:
    """Each JSON object outside the reasoning, with its keys; of a broken one, the first key."""
    found: list[tuple[str, set[str]]] = []
    at, said_from, before_thought = 0, 0, None
    while mark := _LANDMARK.search(content, at):
        at = mark.end()
        if mark["opening"]:
            before_thought = len(found) if before_thought is None else before_thought
        elif mark["closing"]:
            del found[before_thought or 0 :]  # reasoning can come without its opening tag
            said_from, before_thought = at, None
        else:
            keys = set(content[at : at + 200].split('"')[1:2])
            with suppress(ValueError, RecursionError):
                # Stepped over whole, since a tag within it is only quoted.
                keys, at = _DECODER.raw_decode(content, mark.start())
            found.append((content[mark.start() : at], set(keys)))
    if before_thought == 0:
        raise BadAnswer("the answer is only reasoning")
    if not (found or content[said_from:].strip()):
        raise BadAnswer("the answer is empty")
    return found[:before_thought]
