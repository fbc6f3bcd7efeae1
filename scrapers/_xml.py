import re

from scrapers._errors import ScrapeError

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|opml)\b")
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")


def without_entities(document: str) -> str:
    """The document with no entity for a parser to expand, and no encoding to apply again."""
    root = _ROOT.search(document)
    if root and "<!ENTITY" in document[: root.start()]:
        raise ScrapeError("it declares XML entities, which are never expanded")
    # What is left is an article that quotes one, or a declaration in disguise.
    return _DECLARATION.sub("", document).replace("<!ENTITY", "&lt;!ENTITY")
