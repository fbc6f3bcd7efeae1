"""The words that a channel or a digest has in its own settings and in a keyword file."""

from dataclasses import dataclass
from pathlib import Path
from sys import intern

from service.common.reasons import Reason, at_key, phrase, words_of
from service.common.snapshot import word_cache
from service.config.fields import KeyFault
from service.editorial.keyword_file import at_line, read_lines, read_text
from service.editorial.keywords import Keywords


@dataclass(frozen=True)
class WordList:
    key: str
    """The setting that names the file."""
    path: str
    text: str
    keywords: Keywords

    @classmethod
    def read(
        cls, key: str, path: str, wanted: tuple[str, ...], unwanted: tuple[str, ...]
    ) -> "WordList":
        """Raises `KeyFault`."""
        try:
            # Interned, so that the channels of one file keep one copy.
            text = intern(read_text(Path(path).expanduser())) if path else ""
        except ValueError as error:
            raise KeyFault(key, "{cause}", cause=words_of(error)) from None
        try:
            return cls(key, path, text, _keywords(text, wanted, unwanted))
        except ValueError as error:
            raise KeyFault(key, "{cause}", cause=at_key(path, error)) from None

    @property
    def doubts(self) -> list[Reason]:
        path, file = self.path, read_lines(self.text)
        if path and not (file.groups or file.exclusions):
            template = "{path} has no words, so it filters nothing; add some, or drop `{key}`"
            return [phrase(template, path=path, key=self.key)]
        return [at_key(path, at_line(number, doubt)) for number, doubt in file.doubts.items()]


@word_cache(64)
def _keywords(file_text: str, include: tuple[str, ...], exclude: tuple[str, ...]) -> Keywords:
    """Channels with the same words share one index of them."""
    return Keywords.parse(file_text) | Keywords.of(include, exclude)
