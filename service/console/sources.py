"""The page of sources: how each was last read, and what to do about one that fails."""

from typing import Any

from service.common.reasons import Reason, Text
from service.config.sources import SourceSettings
from service.context.view import View
from service.doctor.sources import SOURCE_FIXES
from service.store.sources import HEALTH, Health, health_id


def sources_page(view: View) -> dict[str, Any]:
    return {"rows": sorted(healths(view), key=lambda row: not row[1].failures), "fault": fault_of}


def healths(view: View) -> list[tuple[SourceSettings, Health]]:
    ids = [health_id(source) for source in view.settings.sources]
    stored = HEALTH.load(view.store, ids)
    return [(s, stored.get(i, Health())) for s, i in zip(view.settings.sources, ids, strict=True)]


def fault_of(error: Text) -> Text:
    """With its own fix, or else the one that `doctor` gives. Each route may have its own."""
    match error:
        case Reason(code="routes", values={"causes": tuple(causes)}):
            return Reason(error.code, error.template, causes=tuple(map(fault_of, causes)))
        case Reason(code="route", values={"why": Reason() as why, "on": routes}):
            return Reason(error.code, error.template, why=fault_of(why), on=routes)
        case Reason(code=code):
            fix = error.fix or SOURCE_FIXES.get(code, SOURCE_FIXES[""])
            return Reason(code, error.template, fix, **error.values)
    return error
