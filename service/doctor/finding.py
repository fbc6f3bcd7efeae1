import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from service.common.timing import Deadline
from service.doctor.container import container_fix

Status = Literal["ok", "untested", "warning", "failure"]

UNREACHABLE = "cannot be reached|unreachable|connecting to|connection refused"
# Many of our errors end in their own fix.
_OWN_FIX = re.compile(
    r"(.+)[:;] ((?:check|add|make|set|reopen|raise|upgrade|top up|from China) .+)", re.S
)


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


def failure(cause: str, fixes: Mapping[str, str], dialled: str = "") -> Finding:
    """With the first fix whose pattern is in `cause`. `dialled` is the address, or its proxy."""
    detail, fix = own.groups() if (own := _OWN_FIX.fullmatch(cause)) else (cause, "")
    if re.search(UNREACHABLE, cause, re.IGNORECASE):
        fix = container_fix(dialled) or fix
    known = (fixes[pattern] for pattern in fixes if re.search(pattern, cause, re.IGNORECASE))
    return Finding("failure", detail, fix or next(known))
