"""Which of a post's links leads to an article. Lists and engines also link to searches."""

import re
from collections.abc import Container, Iterable

from channels.message import Link
from channels.outline import web_url

_NO_ARTICLE = re.compile(
    r"""(?ix) https?:// (?:
        (?:[\w-]+\.)* (?:s|so|search|top) \.[\w-]+\.\w+ (?:[/?]|$)    # a host for searches
      | [^/?]+ /? $                                                   # a front page
      | [^/?]+ / (?:search|hottopic) \b(?!-)
      | [^/?]+ / (?:hot|trending|topics?|hashtag|tags?|question) (?:/[^/?]*)? (?:/hot)? /? (?:\?|$)
      | [^?]* \? (?:.*&)? (?:q|wd|word|keyword|query|search_query|containerid) =
    )"""
)


def first_article(links: Iterable[Link], discussions: Container[str]) -> str:
    urls = (web_url(link.url) for link in links if link.url not in discussions)
    return next((url for url in urls if url and not _NO_ARTICLE.match(url)), "")
