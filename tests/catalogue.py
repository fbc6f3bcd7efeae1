"""Brings the gettext catalogues up to date with the source, and compiles them: ./run.sh messages"""

import ast
import re
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[1]
CATALOGUES = sorted(ROOT.glob("service/common/locale/*/LC_MESSAGES/messages.po"))
_HOLDS_TEMPLATES = re.compile("template|fix(?<!prefix)(?<!suffix)(?!ed)", re.IGNORECASE)


def templates():
    """Those of each `Reason`, `phrase`, `N_` and error, and what is named a template or a fix."""
    files = (file for p in ("service", "scrapers", "channels") for file in (ROOT / p).rglob("*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    places = dict.fromkeys(
        ("N_", "phrase", "tell", "_comment", "__init__", "kind", *_errors(nodes)), 0
    )
    places |= dict.fromkeys(("Reason", "KeyFault", "_matching"), 1)
    found = []
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), args) if name in places:
                found += args[places[name] : places[name] + 1]
            case ast.Call(ast.Name("partial"), [ast.Name(name), *args]) if name in places:
                found += args[places[name] : places[name] + 1]
            case ast.keyword("fix", value):
                found.append(value)
            case ast.Assign([target], value):
                is_paired = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
                pairs = (
                    zip(target.elts, value.elts, strict=False) if is_paired else [(target, value)]
                )
                found += (v for t, v in pairs if _HOLDS_TEMPLATES.search(ast.unparse(t)))
    return {text for node in found for text in _strings(node) if re.search(r"[a-z]{2}", text)}


def _errors(nodes):
    names = {"Fault", "ScrapeError", "ChannelError"}
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    while new := {c.name for c in classes if names & set(map(ast.unparse, c.bases))} - names:
        names |= new
    return names


def _strings(node):
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.IfExp(_, one, other):
            return _strings(one) + _strings(other)
        case ast.Starred(value) | ast.Call(ast.Attribute(_, "fromkeys"), [_, value]):
            return _strings(value)
        case ast.Dict(_, values) | ast.Tuple(values):
            return [text for value in values for text in _strings(value)]
    return []


def read(file):
    with file.open("rb") as stream:
        return read_po(stream)


def main():
    source = Catalog()
    for template in templates():
        source.add(template)
    for file in CATALOGUES:
        catalogue = read(file)
        catalogue.update(source, no_fuzzy_matching=True, update_creation_date=False)
        with file.open("wb") as stream:
            write_po(stream, catalogue, width=100, sort_output=True, ignore_obsolete=True)
        with file.with_suffix(".mo").open("wb") as stream:
            write_mo(stream, catalogue)


if __name__ == "__main__":
    main()
