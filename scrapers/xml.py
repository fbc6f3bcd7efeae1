import re

from scrapers.errors import ScrapeError

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|opml)\b")
_OUTERMOST = re.compile(r"<((?:\w+:)?(?:rss|feed|rdf|html))[\s>]", re.IGNORECASE)
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")


def without_doctype(document: str) -> str:
    """From its root element on, so that whatever is declared before that is ignored."""
    root = _ROOT.search(document)
    return document[root.start() :] if root and "<!ENTITY" in document[: root.start()] else document


def without_entities(document: str) -> str:
    """The document with no entity for a parser to expand, and no encoding to apply again."""
    root = _ROOT.search(document)
    if root and "<!ENTITY" in document[: root.start()]:
        raise ScrapeError("it declares XML entities, which are never expanded")
    # What is left is an article that quotes one, or a declaration in disguise.
    return _DECLARATION.sub("", document).replace("<!ENTITY", "&lt;!ENTITY")


def is_cut_off(document: str) -> bool:
    """Whether a feed or a web page lacks its closing tag."""
    outermost = _OUTERMOST.search(document)
    return outermost is not None and not re.search(rf"</{outermost[1]}\s*>", document)
