"""The text that a row points at: where to ask for it, and whether it is what came."""

import logging
from dataclasses import replace

from channels.message import Link
from scrapers import Lookup, ScrapeError
from scrapers.text import one_line
from service.common.titles import is_bare, terms
from service.context.view import View
from service.search.extraction import Article
from service.search.hit import TITLE_LENGTH, site_of
from service.search.query import is_about
from service.stages.enrich.articles import Wish
from service.store.events import Mention
from service.store.evidence import Snippet

_log = logging.getLogger(__name__)


def wish_for(view: View, mention: Mention) -> Wish | None:
    source, settings = view.sources.get(mention.source), view.settings
    if not (lookup := _lookup(view, mention)):
        return None
    # The source's own site would turn its articles' reader away as it does its feed's.
    if source and source.user_agent and site_of(lookup.url) == site_of(source.url or lookup.url):
        lookup = replace(lookup, headers={"User-Agent": source.user_agent, **lookup.headers})
    if lookup.url == mention.text_url:
        return Wish(lookup, settings.articles.proxy)
    # Any other address is the scraper's own, and is asked as the site's list is, or not at all.
    if not source or source.url:
        return None
    if "proxy" in source.model_fields_set:
        return Wish(lookup, source.proxy)
    return Wish(lookup, settings.articles.proxy or settings.fetch.proxy)


def snippet_of(view: View, mention: Mention, article: Article) -> Snippet | None:
    """None for a page about something else. A witty title is known by the page's own."""
    page = f"{article.title} {article.text}"
    # On a forum, whoever submits a link words its title.
    is_reworded = mention.discussion_url and any(
        len(t) > 4 for t in terms(mention.title) & terms(page)
    )
    if not (
        article.text and (is_bare(mention.title) or is_reworded or is_about(mention.title, page))
    ):
        return None
    link = link_of(view, mention, view.settings.language)
    # Not the row's date: a forum may bring up an old article.
    return Snippet(
        title=one_line(article.title or mention.title, TITLE_LENGTH),
        text=article.text,
        url=link.url,
        site=link.label,
        published=article.published,
    )


def link_of(view: View, mention: Mention, language: str) -> Link:
    """To what the row points at. A page that a list merely links is its own site's."""
    lookup, url = _lookup(view, mention), mention.text_url
    is_elsewhere = lookup and not (lookup.parse or mention.subscription)
    return Link(
        site_of(url) if is_elsewhere else view.settings.source_label(mention.source, language), url
    )


def _lookup(view: View, mention: Mention) -> Lookup | None:
    source = view.sources.get(mention.source)
    find = (source and source.scraper.lookup) or (Lookup if mention.subscription else None)
    try:
        lookup = find(mention.text_url) if find and mention.text_url else None
        return lookup if lookup and lookup.url else None
    except (ScrapeError, ValueError) as error:  # a private scraper's code, or an odd link
        _log.warning("the lookup of source %s failed: %s", mention.source, error)
        return None
