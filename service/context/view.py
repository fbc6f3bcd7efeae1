"""The store and the settings at one moment, for reading. It needs no lease."""

from datetime import datetime

from service.context.wiring import Services
from service.editorial.lexicon import Category
from service.store.digests import DIGEST_PREFIX
from service.store.events import Event
from service.store.format import check_format
from service.store.outbox import posts_key
from service.store.protocol import Store


class View:
    def __init__(self, services: Services, store: Store) -> None:
        self.services = services
        self.settings = services.settings
        self.store = store
        self.now = services.clock()

    def category(self, event: Event) -> Category | None:
        """By the sites' labels, else by the lexicon, else as a model said."""
        labels = [mention.category for mention in event.mentions if mention.category]
        by_model = Category(event.triaged_as, "the model") if event.triaged_as else None
        return self.services.lexicon.classify(event.titles, labels) or by_model

    @property
    def midnight(self) -> float:
        """The start of the local day."""
        return self.local_time.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()

    def posted_today(self, channel: str) -> int:
        """What counts against its budget, which a digest does not."""
        sent = self.store.members(posts_key(channel), self.midnight)
        return sum(not subject.startswith(DIGEST_PREFIX) for subject, _ in sent)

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
