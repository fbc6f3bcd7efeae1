from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from service.common.reasons import Reason, Text, code_of, phrase, reason_of
from service.common.timing import Deadline
from service.doctor.container import container_fix

Status = Literal["ok", "untested", "warning", "failure"]


@dataclass(frozen=True)
class Finding:
    status: Status
    detail: Text
    fix: Text = ""


@dataclass(frozen=True)
class Check:
    subject: str
    run: Callable[[Deadline], Finding]
    route: str = ""
    """Which way to the subject it tries. One that works is enough."""


def failure(cause: Text | Exception, fixes: Mapping[str, Text], dialled: str = "") -> Finding:
    """With its own fix, else the one for its code. `dialled` is the address, or its proxy.

    A plain string in `fixes` is a template.
    """
    cause = reason_of(cause) if isinstance(cause, Exception) else cause
    detail, fix = cause, fixes.get(code_of(cause) or "", fixes[""])
    fix = phrase(fix) if isinstance(fix, str) else fix
    if isinstance(cause, Reason) and cause.fix:
        detail, fix = (
            Reason(cause.code, t, "", **cause.values) for t in (cause.template, cause.fix)
        )
    if code_of(cause) in ("unreachable", "proxy"):
        fix = container_fix(dialled) or fix
    return Finding("failure", detail, fix)
