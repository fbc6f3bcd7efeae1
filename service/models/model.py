"""One model as a pass knows it: what was stored about it, and how it has fared since."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from service.config.models import ModelSettings
from service.config.settings import DAY_SECONDS
from service.models.client import Client
from service.models.slots import Slots
from service.store.protocol import Store, Write
from service.store.table import fingerprint
from service.store.usage import NEEDS, OUTAGES, PACES, Needs, Outage, Pace

# Then it is learned again, because hosts change.
_LEARNING_KEPT_SECONDS = 30 * DAY_SECONDS


@dataclass
class Model:
    client: Client
    id: str
    outage: Outage
    pace: Pace
    asked: set[str] = field(default_factory=set)
    """The tiers of this pass's calls."""
    answered: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.settings = self.client.settings
        self.slots = Slots(self.settings.slots)
        self._stored_needs = self.client.needs

    def saving(self) -> list[Write]:
        writes: list[Write] = [OUTAGES.put(self.id, self.outage, DAY_SECONDS)]
        if self._stored_needs != self.client.needs:
            self._stored_needs = self.client.needs
            writes.append(NEEDS.put(self.id, self._stored_needs, _LEARNING_KEPT_SECONDS))
        return [*writes, self.saving_pace(self.pace)]

    def saving_pace(self, pace: Pace) -> Write:
        return PACES.put(self.id, pace, _LEARNING_KEPT_SECONDS)


def load_models(store: Store, configured: Sequence[ModelSettings]) -> list[Model]:
    # A model whose address or key was corrected starts afresh.
    ids = [fingerprint(m.model_dump_json(), m.api_key.get_secret_value()) for m in configured]
    outages, needs, paces = OUTAGES.load(store, ids), NEEDS.load(store, ids), PACES.load(store, ids)
    return [
        Model(Client(m, needs.get(i, Needs())), i, outages.get(i, Outage()), paces.get(i, {}))
        for m, i in zip(configured, ids, strict=True)
    ]
