"""Finds the English that is left in what should be Chinese."""

import re

_CODE = re.compile(r"""`[^`\n]*`|"[^"\n]*"|\{[^{}]*\}|\S*[/\\_=.@]\S*|(?<!\w)--?[\w-]+""", re.ASCII)
_WORDS_IN_A_ROW = re.compile(r"\b[A-Za-z][a-z']*,? [a-z]+\b", re.ASCII)


def english_in(text):
    """Two words in a row, outside code spans, values, paths and flags."""
    return _WORDS_IN_A_ROW.findall(_CODE.sub("§", text))
