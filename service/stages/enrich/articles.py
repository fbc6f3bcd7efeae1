"""Reads a pass's articles: cached, side by side, and within its budget."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from scrapers.fetcher import Fetcher
from service.common.parallel import in_parallel
from service.common.timing import Deadline
from service.config.settings import DAY_SECONDS
from service.context.run import Pass
from service.search.article import Article, read_article
from service.search.guard import Guard
from service.store.table import Table, fingerprint

_WORKERS = 10
_FAILURE_SECONDS = 3600

_ARTICLES = Table("article", Article)


def read_articles(
    run: Pass, wishes: Iterable[Sequence[str]], deadline: Deadline
) -> dict[str, Article]:
    """By link. Each list of links gets its first before any gets its second."""
    settings = run.settings.articles
    links = {url: fingerprint(url) for url in chain(*zip_longest(*wishes)) if url}
    if not (links and settings.max_per_pass):
        return {}
    stored = _ARTICLES.load(run.store, links.values())
    articles = {url: stored[key] for url, key in links.items() if key in stored}
    missing = [url for url in links if url not in articles][: settings.max_per_pass]
    fetcher = Fetcher(settings.timeout_seconds, Guard(settings))

    def read(url: str) -> Article:
        return read_article(fetcher, url, run.local_time.date(), deadline)

    for url, article in in_parallel(read, missing, _WORKERS, deadline):
        articles[url] = article
        seconds = DAY_SECONDS if article.text else _FAILURE_SECONDS
        run.commit([_ARTICLES.put(links[url], article, seconds)])
    return articles
