"""Which digest someone asks for."""

from datetime import date, timedelta

from service.config.digests import DigestSettings
from service.config.fields import suggestion
from service.config.settings import Settings


def resolve(
    settings: Settings, name: str, day: date | None, today: date
) -> tuple[DigestSettings, date | None]:
    """With no name the first, and with none configured the default one. Raises ValueError."""
    digests = {digest.name: digest for digest in settings.digests or (DigestSettings(),)}
    if name and name not in digests:
        raise ValueError(f"no digest is named `{name[:100]}`; {suggestion(name[:100], digests)}")
    oldest = today - timedelta(days=settings.store.retention_days)
    tomorrow = today + timedelta(days=1)
    if day and not oldest <= day <= tomorrow:
        raise ValueError(f"the date must be from {oldest} to {tomorrow}")
    return digests[name or next(iter(digests))], day
