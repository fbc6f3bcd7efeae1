"""The store and the settings at one moment, for reading. It needs no lease."""

from datetime import datetime

from service.context.wiring import Services
from service.editorial.lexicon import Category
from service.events.worth import platform_of
from service.store.digests import DIGEST_PREFIX
from service.store.events import Event
from service.store.format import check_format
from service.store.outbox import WATCH_PREFIX, posts_key
from service.store.protocol import Store

_LONGEST_DAY = 25 * 3600


class View:
    def __init__(self, services: Services, store: Store) -> None:
        self.services = services
        self.settings = services.settings
        self.sources = {source.name: source for source in self.settings.sources}
        self.store = store
        self.now = services.clock()

    def category(self, event: Event) -> Category | None:
        """A language model is asked only where the rest is in doubt, so its word stands."""
        labels = [mention.category for mention in event.mentions if mention.category]
        sites = {m.title: platform_of(m.source, self.sources) for m in event.mentions}
        found = self.services.lexicon.classify([*sites], labels, [*sites.values()])
        if event.triaged_as and (not found or found.chance):
            return Category(event.triaged_as, "the model")
        return found

    @property
    def midnight(self) -> float:
        """The start of the local day."""
        return self.local_time.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()

    def posted_today(self, channel: str) -> int:
        """What counts against its budget, which a digest or a hit does not."""
        # Not what a clock that was ahead has dated to a later day.
        sent = self.store.members(posts_key(channel), self.midnight, self.midnight + _LONGEST_DAY)
        return sum(not subject.startswith((DIGEST_PREFIX, WATCH_PREFIX)) for subject, _ in sent)

    @property
    def timestamp(self) -> str:
        return self.local_time.isoformat(timespec="seconds")

    @property
    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.now, self.settings.zone)


def open_view(services: Services) -> View:
    """Raises `StoreError`."""
    check_format(services.store)
    return View(services, services.store)
