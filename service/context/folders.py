"""Tells the operator how a digest's folder has fared."""

from service.common.reasons import Reason, about
from service.context.log import PassLog


def folder_fault(folder: str, error: OSError) -> Reason:
    match error:
        case FileNotFoundError():
            return Reason("no_parent", "the folder above {folder} does not exist", folder=folder)
        case FileExistsError() | NotADirectoryError():
            return Reason("not_a_folder", "a file is in the way of {folder}", folder=folder)
    template = "{folder} cannot be written: {why}"
    return Reason("unwritable", template, folder=folder, why=error.strerror or str(error))


def note_fault(log: PassLog, subject: str, folder: str, error: OSError) -> None:
    """At once, since such a fault does not pass by itself."""
    log.checks[subject] = log.safe(folder_fault(folder, error))
    log.urgent.add(subject)
    log.problem(about(subject, log.checks[subject]))
