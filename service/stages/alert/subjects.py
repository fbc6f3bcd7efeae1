"""The subjects of alerts, which are stored as English phrases."""

import re

from service.config.settings import Settings

_NAMED = {
    "sources": re.compile(r"source (.+)"),
    "channels": re.compile(r"(?:(?:keywords of |watches of )?channel|backlog of|posts in) (.+)"),
    "digests": re.compile(r"(?:keywords|sections|folder|articles) of digest (.+)"),
    "models": re.compile(r"model (.+)"),
}
_ACCOUNT = re.compile(r"search (\S+)(?: (\d+))?")


def is_configured(settings: Settings, subject: str) -> bool:
    """What has been renamed or removed would never be seen to recover."""
    for section, pattern in _NAMED.items():
        if named := pattern.fullmatch(subject):
            return any(entry.name == named[1] for entry in getattr(settings, section))
    if account := _ACCOUNT.fullmatch(subject):
        return sum(engine.kind == account[1] for engine in settings.search) >= int(account[2] or 1)
    return True
