"""Spans as the Markdown of a group bot: bold and links, and nothing that text could add."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import quote

from channels.outline import Span, one_line, web_url
from channels.text_parts import numbered_parts, room_in

# Beside these, a mention or a bare address would come alive even once it is unescaped.
_ALIVE = re.compile(r"@|:(?=//)|(?<=www)\.", re.IGNORECASE)
# Inline marks, an entity, an emoji's :NAME:, and the ! that makes an image of a following link.
_MARKS = re.compile(r"[\\`*_\[\]<>~|]|&(?=#?\w+;)|:(?=[\w+-]+:)|!\Z")
_OPENING = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=#:]))(.)")
_ODD_SPACE = re.compile(r"[^\S \n\u3000]")
_ADDRESS = re.compile(r"(?i)(https?://)([\w.-]+)((?::\d{1,5})?(?:[/?#].*)?)")
_PIECE = re.compile(r".{1,200}\Z|.{1,199}[。！？；， ]|.{1,200}")


def full_width(mark: str) -> str:
    """It reads the same, and is no markup anywhere."""
    return chr(ord(mark) + 0xFEE0)


def entity(mark: str) -> str:
    return f"&#{ord(mark)};"


@dataclass(frozen=True)
class Dialect:
    escape: Callable[[str], str]
    line_break: str

    def parts(self, spans: list[Span], limit: int, size: Callable[[str], int]) -> list[str]:
        """Parts are cut only between lines, and each line's markup is complete."""

        def sent_size(text: str) -> int:
            return size(text.replace("\n", self.line_break))

        room = room_in(limit, sent_size) - sent_size("\n\n")
        rows = (row for line in _lines(spans) for row in self._rows(line, room, size))
        parts = numbered_parts("\n".join(rows).strip(), limit, sent_size)
        return [part.replace("\n", self.line_break) for part in parts]

    def _rows(self, line: list[Span], room: int, size: Callable[[str], int]) -> Iterator[str]:
        """The line; or several, if it is longer than a part."""
        if size(whole := self._markup(line)) <= room:
            yield whole
            return
        row, used = list[Span](), 0
        for piece in (replace(s, text=text) for s in line for text in _PIECE.findall(s.text)):
            if (needed := size(self._markup([piece]))) > room:  # the post matters more than a link
                piece, needed = Span(piece.text), size(self._markup([Span(piece.text)]))
            # Half, since pieces grow a little when they are joined.
            if row and used + needed > room // 2:
                yield self._markup(row)
                row, used = [], 0
            row.append(piece)
            used += needed + 1
        yield self._markup(row)

    def _markup(self, line: list[Span]) -> str:
        runs = [
            (bold, url, self._escaped("".join(span.text for span in spans)))
            for (bold, url), spans in groupby(line, lambda span: (span.bold, span.url))
        ]
        marked = [""]
        for place, (bold, url, text) in enumerate(runs, 1):
            if url:
                text = f"[{text}]({url})"
            elif bold and text.strip():
                after = runs[place][2] if place < len(runs) else ""
                text = _bold(marked[-1], text, after)
            marked.append(text)
        return _OPENING.sub(lambda m: m[1] + self.escape(m[2]), "".join(marked).strip())

    def _escaped(self, text: str) -> str:
        text = _ALIVE.sub(lambda mark: full_width(mark[0]), text)
        return _MARKS.sub(lambda mark: self.escape(mark[0]), text)


def _bold(before: str, text: str, after: str) -> str:
    """Stars between a mark and a letter, as in **C++**教程, would show. A space frees them."""
    core = text.strip()
    start, _, end = text.partition(core)
    if not (start or core[0].isalnum()) and before[-1:].strip():
        start = " "
    if not (end or core[-1].isalnum()) and after[:1].strip():
        end = " "
    return f"{start}**{core}**{end}"


def _lines(spans: list[Span]) -> list[list[Span]]:
    lines: list[list[Span]] = [[]]
    for span in spans:
        url = span.url and _address(span.url)
        text = (one_line(span.text) or url) if url else _ODD_SPACE.sub(" ", span.text)
        for place, run in enumerate(text.split("\n")):
            if place:
                lines.append([])
            if run:
                lines[-1].append(Span(run, bold=span.bold, url=url))
    return lines


def _address(url: str) -> str:
    """In ASCII, with nothing that is markup; "" if it is invalid, which would fail the send."""
    if not (found := _ADDRESS.fullmatch(web_url(url))):
        return ""
    try:
        host = found[2].encode("idna").decode()
    except UnicodeError:
        return ""
    rest = re.sub(r"%(?![\da-fA-F]{2})", "%25", quote(found[3], safe="%/:?#&=+,;!$"))
    return found[1].lower() + host + re.sub(r"(&#?\w+);", r"\1%3B", rest)
