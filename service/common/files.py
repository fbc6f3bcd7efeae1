"""Files for people to read: safe names, and writes that are whole or nothing."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path

# With a date or a hash and a suffix, within the 143 bytes that a NAS's encrypted folder allows.
_NAME_BYTES = 100


def name_from(text: str) -> str:
    """Only its words, joined by hyphens. It may be empty or reserved, and is not unique."""
    letters = (
        c if unicodedata.category(c)[0] in "LMN" else " "
        for c in unicodedata.normalize("NFKC", text)
    )
    name = "-".join("".join(letters).split())
    return name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip("-")


def write_file(folder: Path, place: Path, text: str, synced: bool = False) -> None:
    """Raises `OSError`. Nothing above the folder is made, as that may be an unmounted disk."""
    file = folder / place
    folder.mkdir(exist_ok=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{file.name}.part")
    try:
        with unfinished.open("wb") as stream:
            stream.write(text.encode(errors="replace"))
            if synced:
                stream.flush()
                os.fsync(stream.fileno())
        unfinished.replace(file)
    except OSError:
        with suppress(OSError):
            unfinished.unlink()
        raise
