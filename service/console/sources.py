"""The page of sources: how each was last read, and what to do about one that fails."""

from typing import Any

from service.config.sources import SourceSettings
from service.context.view import View
from service.sources.fixes import fault_of
from service.store.sources import HEALTH, Health, health_id


def sources_page(view: View) -> dict[str, Any]:
    return {"rows": sorted(healths(view), key=lambda row: not row[1].failures), "fault": fault_of}


def healths(view: View) -> list[tuple[SourceSettings, Health]]:
    ids = [health_id(source) for source in view.settings.sources]
    stored = HEALTH.load(view.store, ids)
    return [(s, stored.get(i, Health())) for s, i in zip(view.settings.sources, ids, strict=True)]
