from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from service.common.reasons import phrase
from service.common.timing import Deadline
from service.config.settings import Settings
from service.context.folders import folder_fault
from service.doctor.finding import Check, Finding, failure

_FIXES = {
    "no_parent": "make or mount that folder, or correct `folder`",
    "not_a_folder": "move that file away, or correct `folder`",
    "": "point `folder` where this user may write and there is room; in Docker, under /data",
}


def folder_checks(settings: Settings) -> Iterator[Check]:
    for digest in settings.digests:
        if digest.folder:
            yield Check(f"folder of digest {digest.name}", partial(_try, Path(digest.folder)))


def _try(folder: Path, deadline: Deadline) -> Finding:
    """With a real write, as permissions do not show a full disk."""
    try:
        is_there = folder.exists()
        with TemporaryFile(dir=folder if is_there else folder.parent, buffering=0) as file:
            file.write(b"?")
    except OSError as error:
        return failure(folder_fault(str(folder), error), _FIXES)
    template = "{folder} can be written" if is_there else "{folder} can be created"
    return Finding("ok", phrase(template, folder=folder))
