"""Which feeds' entries are kept in which folders, and whether a folder has missed any."""

from collections.abc import Sequence
from dataclasses import dataclass

from service.config.digests import DigestSettings
from service.config.sources import SourceSettings
from service.context.view import View
from service.store.protocol import Delete, Write
from service.store.sources import SOURCE_SECONDS, checkpoint_id
from service.store.table import Table, fingerprint

_UP_TO_DATE = Table("kept", bool)


@dataclass(frozen=True)
class Keeper:
    """A digest that keeps one feed's entries."""

    digest: DigestSettings
    mark: str
    is_behind: bool
    """Its folder may lack entries that have been seen, so the feed is read whole."""

    def marking(self, is_behind: bool) -> list[Write]:
        if is_behind == self.is_behind:
            return []
        if is_behind:
            return [Delete(_UP_TO_DATE.key(self.mark))]
        return [_UP_TO_DATE.put(self.mark, True, SOURCE_SECONDS)]


def keepers_of(view: View, sources: Sequence[SourceSettings]) -> dict[str, list[Keeper]]:
    """By source, one for each folder."""
    wanted = {
        fingerprint(digest.folder, checkpoint_id(source)): (source.name, digest)
        for digest in view.settings.digests
        if digest.keep_articles
        for source in sources
        if source.scraper.subscription and digest.reads(source.name)
    }
    up_to_date = _UP_TO_DATE.load(view.store, wanted) if wanted else {}
    keepers: dict[str, list[Keeper]] = {}
    for mark, (source, digest) in wanted.items():
        keepers.setdefault(source, []).append(Keeper(digest, mark, mark not in up_to_date))
    return keepers
