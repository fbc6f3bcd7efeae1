"""What a name stands for, wherever sources are named."""

from collections.abc import Iterable

from service.common.reasons import Reason, phrase
from service.config.fields import suggestion
from service.config.groups import folders_in
from service.config.sources import SourceSettings

_MOST_LISTED = 20


class SourceNames:
    """A name that is both a source's and a group's stands for both."""

    def __init__(self, sources: Iterable[SourceSettings]) -> None:
        self._sources = {source.name: source for source in sources}
        self.groups: dict[str, set[str]] = {}
        """By path, each with the sources of the groups inside it."""
        inner: dict[str, set[str]] = {}
        for name, source in self._sources.items():
            for folders in map(folders_in, source.group):
                for depth, folder in enumerate(folders, 1):
                    self.groups.setdefault("/".join(folders[:depth]), set()).add(name)
                    inner.setdefault(folder, set()).add(name)
        # An inner group needs no path, unless an outermost one has its name.
        self._members = inner | self.groups

    def __contains__(self, name: object) -> bool:
        return name in self._sources or name in self._members

    def sources(self, names: Iterable[str] | None) -> dict[str, SourceSettings]:
        """By name, in the order of the settings. None stands for all."""
        if names is None:
            return dict(self._sources)
        named = {member for name in names for member in (name, *self._members.get(name, ()))}
        return {name: source for name, source in self._sources.items() if name in named}

    def complaint(self, names: Iterable[str]) -> Reason | None:
        """About the first name that stands for nothing."""
        name = next((name[:100] for name in names if name not in self), None)
        if name is None:
            return None
        known = list(dict.fromkeys((*self._members, *self._sources)))
        alike = [other for other in known if other.casefold() == name.casefold()]
        template = "no source is named `{name}`; {hint}"
        if self.groups:
            template = "no source or group is named `{name}`; {hint}"
        hint = suggestion(alike[0] if alike else name, known, _MOST_LISTED)
        return phrase(template, name=name, hint=hint)
