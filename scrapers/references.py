"""Character references, as feeds get them wrong."""

import html
import re
import sys
from html.entities import html5

_NUMBERS = re.compile(r"(?:&#(?:[0-9]+|[xX][0-9a-fA-F]+);)+")
_REFERENCE = re.compile(r"&(#?\w+;)")


def mend_references(markup: str) -> str:
    """Join surrogate pairs such as `&#55357;&#56832;`, and drop numbers that are no character."""
    return _NUMBERS.sub(_mended, markup)


def unescape(text: str) -> str:
    """Only whole references: `html.unescape` alone would turn `&param=1` into `¶m=1`."""
    return _REFERENCE.sub(_character, mend_references(text))


def _mended(run: re.Match[str]) -> str:
    numbers = re.findall(r"#([xX]?)(\w{1,10});", run[0])
    codes = (int(digits, 16 if is_hex else 10) for is_hex, digits in numbers)
    units = "".join(chr(code) for code in codes if code <= sys.maxunicode)
    text = units.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return "".join(f"&#{ord(character)};" for character in text)


def _character(reference: re.Match[str]) -> str:
    is_known = reference[1] in html5 or _NUMBERS.fullmatch(reference[0])
    return html.unescape(reference[0]) if is_known else reference[0]
