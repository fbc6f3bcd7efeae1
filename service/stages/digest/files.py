"""Writes released editions to their digests' folders."""

from collections.abc import Sequence
from pathlib import Path

from channels.html import to_page
from channels.markdown import to_markdown
from service.common.files import name_from, write_file
from service.config.digests import DigestSettings
from service.context.folders import note_fault
from service.context.run import Pass
from service.store.digests import EDITIONS, Edition
from service.store.protocol import AddMember, RemoveMember, Write
from service.store.table import fingerprint

_OWED = "unfiled"


def owing_files(run: Pass, digest: DigestSettings, edition: Edition) -> list[Write]:
    """For the commit that releases it, so that neither a kill nor a fault loses them."""
    is_owed = digest.folder and edition.items
    return [AddMember(_OWED, edition.id, run.now, run.settings.retention_seconds)] * bool(is_owed)


def write_owed_files(run: Pass) -> None:
    if run.dry_run:
        return
    run.log.checks.update({_subject(digest): "" for digest in run.settings.digests})
    filing = {digest.name: digest for digest in run.settings.digests if digest.folder}
    for owed, _ in run.store.members(_OWED) if filing else ():
        edition = EDITIONS.get(run.store, owed)
        if edition and (digest := filing.get(edition.name)):
            try:
                _write(digest, edition, run.settings.digests)
            except OSError as error:
                note_fault(run.log, _subject(digest), digest.folder, error)
                continue
        run.commit([RemoveMember(_OWED, owed)])


def _write(digest: DigestSettings, edition: Edition, digests: Sequence[DigestSettings]) -> None:
    assert edition.message
    name = name_from(digest.name)
    # Some disks ignore case.
    if not name or sum(name_from(d.name).casefold() == name.casefold() for d in digests) > 1:
        name = f"{name}-{fingerprint(digest.name)[:8]}".lstrip("-")
    for suffix, render in (("md", to_markdown), ("html", to_page)):
        place = Path(f"{edition.date}-{name}.{suffix}")
        write_file(Path(digest.folder), place, render(edition.message), synced=True)


def _subject(digest: DigestSettings) -> str:
    return f"folder of digest {digest.name}"
