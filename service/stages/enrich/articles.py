"""Reads a pass's articles: cached, side by side, and within its budget."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, zip_longest

from scrapers import Lookup
from scrapers.fetcher import Fetcher
from service.common.parallel import in_parallel
from service.common.timing import Deadline
from service.config.settings import DAY_SECONDS
from service.context.run import Pass
from service.search.article import read_article
from service.search.extraction import Article
from service.search.guard import Guard
from service.store.table import Table, fingerprint

_WORKERS = 10
_FAILURE_SECONDS = 3600

_ARTICLES = Table("article", Article)


@dataclass(frozen=True)
class Wish:
    lookup: Lookup
    proxy: str | None


class Articles:
    """What has been read, by address."""

    def __init__(self, run: Pass) -> None:
        self._run = run
        self._read: dict[str, Article] = {}

    def __getitem__(self, url: str) -> Article:
        return self._read.get(url, Article())

    def read(self, wishes: Iterable[Sequence[Wish]], deadline: Deadline) -> None:
        """Each list gets its first before any gets its second."""
        run, settings = self._run, self._run.settings.articles
        wanted = {wish.lookup.url: wish for wish in chain(*zip_longest(*wishes)) if wish}
        if not (wanted and settings.max_per_pass):
            return
        stored = _ARTICLES.load(run.store, map(fingerprint, wanted))
        self._read |= {url: stored[key] for url in wanted if (key := fingerprint(url)) in stored}
        left = settings.max_per_pass - run.log.counts["articles"]  # a pass may enrich twice
        missing = [url for url in wanted if url not in self._read][:left]
        run.log.counts["articles"] += len(missing)
        self._read |= dict.fromkeys(missing, Article())  # a slow one is not asked twice

        @cache
        def fetcher(proxy: str | None) -> Fetcher:
            guard = Guard(settings.model_copy(update={"proxy": proxy}))
            return Fetcher(settings.timeout_seconds, guard)

        def read(url: str) -> Article:
            wish, today = wanted[url], run.local_time.date()
            seconds = run.settings.fetch.parse_seconds
            return read_article(fetcher(wish.proxy), wish.lookup, today, seconds, deadline)

        for url, article in in_parallel(read, missing, _WORKERS, deadline):
            self._read[url] = article
            seconds = DAY_SECONDS if article.text else _FAILURE_SECONDS
            run.commit([_ARTICLES.put(fingerprint(url), article, seconds)])
