from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from service.common.reasons import Reason, Text, code_of, parts, reason_of
from service.common.timing import Deadline
from service.doctor.container import container_fix

Status = Literal["ok", "untested", "warning", "failure"]


@dataclass(frozen=True)
class Finding:
    status: Status
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Check:
    subject: str
    run: Callable[[Deadline], Finding]
    route: str = ""
    """Which way to the subject it tries. One that works is enough."""


def failure(cause: Text | Exception, fixes: Mapping[str, str], dialled: str = "") -> Finding:
    """With its own fix, else the one for its code. `dialled` is the address, or its proxy."""
    cause = reason_of(cause) if isinstance(cause, Exception) else cause
    detail, fix = parts(cause) if isinstance(cause, Reason) else (cause, "")
    if code_of(cause) in ("unreachable", "proxy"):
        fix = container_fix(dialled) or fix
    return Finding("failure", detail, fix or fixes.get(code_of(cause) or "", fixes[""]))
