"""Respells a pattern of `re` for the `regex` package, which can give up on it.

The two read some of the same text differently: `a{e}`, `[[:a:]]`, and `\\w` at the mark after an
emoji. So `re` parses the pattern, and its tree is written out in forms that have one meaning.
"""

import re
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_WORD = r"[\p{L}\p{N}_]"
_CLASSES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": _WORD}
_ASCII_CLASSES = {"DIGIT": "[0-9]", "SPACE": r"[ \t-\r]", "WORD": "[0-9A-Za-z_]"}
_ENDS = {"BEGINNING": "^", "BEGINNING_STRING": "^", "END": "$", "END_STRING": "$"}
_ASCII_BOUNDARY = r"(?a:\b)"
# To Python a Chinese character is a letter, so OpenAI发布 would have no boundary in it.
_BOUNDARY = f"(?:{_ASCII_BOUNDARY}|(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"
_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?")
_REPEATS = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}


def respelled(pattern: str) -> tuple[str, int]:
    """For text on one line. Also the length that its repeats add, as `regex` writes them out.

    Raises what `re.compile` does.
    """
    # In a group, a boundary may be repeated, as in \b?.
    pattern = _ESCAPE_OR_SET.sub(
        lambda m: f"(?:{m[0]})" if m[0].lower() == r"\b" else m[0], pattern
    )
    tree, writer = _parser.parse(pattern), _Writer()
    text = writer.sequence(tree, bool(tree.state.flags & re.ASCII))
    # Version 1 has sets within sets. Its full case folding is not that of `re`.
    return f"(?V1i-f){text}", writer.repeated


class _Writer:
    def __init__(self) -> None:
        self.repeated = 0

    def sequence(self, nodes: Any, is_ascii: bool) -> str:
        nodes = [(kind.name, value) for kind, value in nodes]
        parts = []
        for at, (kind, value) in enumerate(nodes):
            # The short form of a boundary says the same there, and compiles far sooner.
            is_latin = kind == "AT" and any(map(_is_latin, nodes[max(at - 1, 0) : at + 2]))
            parts.append(self._node(kind, value, is_ascii or is_latin))
        return "".join(parts)

    def _node(self, kind: str, value: Any, is_ascii: bool) -> str:  # noqa: C901 (a table)
        def inner(nodes: Any) -> str:
            return self.sequence(nodes or (), is_ascii)

        match kind, value:
            case "LITERAL", code:
                return re.escape(chr(code))
            case "NOT_LITERAL", code:
                return f"[^{re.escape(chr(code))}]"
            case "RANGE", codes:
                return "-".join(re.escape(chr(code)) for code in codes)
            case "ANY", _:
                return "."
            case "NEGATE", _:
                return "^"
            case "IN", members:
                return f"[{inner(members)}]"
            case "CATEGORY", category:
                members = (_ASCII_CLASSES if is_ascii else _CLASSES)[category.name.split("_")[-1]]
                return f"[^{members}]" if "_NOT_" in category.name else members
            case "AT", place:
                boundary = _ASCII_BOUNDARY if is_ascii else _BOUNDARY
                places = {**_ENDS, "BOUNDARY": boundary, "NON_BOUNDARY": f"(?!{boundary})"}
                return places[place.name.removeprefix("AT_")]
            case "BRANCH", (_, branches):
                return f"(?:{'|'.join(map(inner, branches))})"
            case "SUBPATTERN", (number, on, off, nodes):
                text = self.sequence(nodes, bool(on & re.ASCII or (is_ascii and not on & re.U)))
                flag = "i" if on & re.IGNORECASE else "-i" if off & re.IGNORECASE else ""
                return f"({text})" if number else f"(?{flag}:{text})"
            case "ATOMIC_GROUP", nodes:
                return f"(?>{inner(nodes)})"
            case "ASSERT" | "ASSERT_NOT", (direction, nodes):
                return f"(?{'<' * (direction < 0)}{'=' if kind == 'ASSERT' else '!'}{inner(nodes)})"
            case "FAILURE", _:
                return "(?!)"
            case "GROUPREF", number:
                return rf"\g<{number}>"
            case "GROUPREF_EXISTS", (number, if_so, if_not):
                return f"(?({number}){inner(if_so)}|{inner(if_not)})"
            case _, (least, most, nodes) if kind in _REPEATS:
                before, text = self.repeated, inner(nodes)
                # It keeps a copy for each repeat that is required, and one for the rest.
                self.repeated += least * (len(text) + self.repeated - before)
                most = "" if most == _parser.MAXREPEAT else most
                return f"(?:{text}){{{least},{most}}}{_REPEATS[kind]}"
        raise re.error(f"{kind} is not supported")


def _is_latin(node: tuple[str, Any]) -> bool:
    return node[0] == "LITERAL" and node[1] < 128 and chr(node[1]).isalnum()
