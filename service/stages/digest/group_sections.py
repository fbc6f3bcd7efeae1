"""The sections that the folders of a reader give a digest which has none of its own."""

from collections.abc import Collection
from itertools import takewhile

from scrapers.text import one_line
from service.config.digests import DigestSettings
from service.config.groups import folders_in
from service.config.sources import SourceSettings

_TITLE_LENGTH = 60
# Where readers keep the feeds that were never filed.
_UNFILED = (
    "all",
    "default",
    "other",
    "other news",
    "uncategorized",
    "全部",
    "其他",
    "未分类",
    "默认",
)


def sources_by_title(digest: DigestSettings) -> dict[str, list[str]]:
    """By the outermost folder that tells the feeds apart. A hot list is about everything."""
    feeds = (source for source in digest.members.values() if source.scraper.subscription)
    paths = {feed.name: path for feed in feeds if (path := _path(feed, digest.sources or ()))}
    levels = map(set, zip(*paths.values(), strict=False))
    shared = len(list(takewhile(lambda folders: len(folders) == 1, levels)))
    found: dict[str, list[str]] = {}
    for name, path in paths.items():
        if (title := path[: shared + 1][-1]).casefold() not in _UNFILED:
            found.setdefault(one_line(title, _TITLE_LENGTH), []).append(name)
    is_all_one = any(len(names) == len(digest.members) for names in found.values())
    return {} if is_all_one else found


def _path(feed: SourceSettings, named: Collection[str]) -> list[str]:
    """Of its first group that the digest names, or else of its first."""
    asked = (g for g in feed.group if any(f"/{name}/" in f"/{g}/" for name in named))
    return folders_in(next(asked, feed.group[0] if feed.group else ""))
