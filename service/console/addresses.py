"""The page of addresses for readers: each channel's and digest's page and feeds."""

from typing import Any

from flask import url_for

from service.api.syndication import FORMATS
from service.config.settings import Settings
from service.console.access import origin


def feeds_page(settings: Settings) -> dict[str, Any]:
    feeds = settings.feeds
    key = None if feeds.public else feeds.key.get_secret_value()

    def addresses(kind: str, name: str) -> dict[str, str]:
        paths = {"html": url_for("pages.page", kind=kind, name=name, key=key)}
        paths |= {f: url_for("feeds.feed", kind=kind, name=name, form=f, key=key) for f in FORMATS}
        return {form: origin() + path for form, path in paths.items()}

    kinds = ("channels", "digests") if feeds.public or key else ()
    owners = ((kind, owner.name) for kind in kinds for owner in getattr(settings, kind))
    return {"rows": [(kind, name, addresses(kind, name)) for kind, name in owners]}
