"""Where a title has a group's terms, so that they can be shown in bold."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress

from service.editorial.terms import Group, Sought, plain

Mark = tuple[int, int]


def marks_in(title: str, group: Group) -> tuple[Mark, ...]:
    """Starts and ends, in order and apart."""
    folded, cuts = plain(title), range(len(title) + 1)

    def folded_length(cut: int) -> int:
        return len(plain(title[:cut]))

    marks: list[Mark] = []
    terms = group.any_of + group.all_of
    for start, end in sorted({span for term in terms for span in _spans(term.sought, folded)}):
        # Folding changes lengths: ㈱ grows, and a run of spaces shrinks.
        start = bisect_right(cuts, start, key=folded_length) - 1
        end = bisect_left(cuts, end, key=folded_length)
        if marks and start <= marks[-1][1]:
            start, end = marks[-1][0], max(end, marks.pop()[1])
        if start < end:
            marks.append((start, end))
    return tuple(marks)


def _spans(sought: Sought, folded: str) -> Iterator[Mark]:
    if not isinstance(sought, str):
        with suppress(TimeoutError):
            matches = sought.compiled.finditer(folded, timeout=sought.seconds, concurrent=False)
            yield from (match.span() for match in matches if match[0].strip())
    elif sought in folded:
        starts = (at for at in range(len(folded)) if folded.startswith(sought, at))
        yield from ((at, at + len(sought)) for at in starts)
