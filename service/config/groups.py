"""A source's groups, which are the folders of a feed reader."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from service.config.fields import Name


def folders_in(group: str) -> list[str]:
    """The outermost first: `Tech/AI` is inside `Tech`."""
    return list(filter(None, map(str.strip, group.split("/"))))


def _split(value: Any) -> Any:
    """Only at a plain comma, as 科技、数码 is one folder's name."""
    is_one = isinstance(value, str | int)
    return list(filter(str.strip, str(value).split(","))) if is_one else value


def _tidied(groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, ("/".join(folders_in(group)) for group in groups))))


Groups = Annotated[tuple[Name, ...], BeforeValidator(_split), AfterValidator(_tidied)]
