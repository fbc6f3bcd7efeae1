"""What a model's failure says about the model."""

import re
from enum import Enum, auto

from service._calls import PASSING_STATUSES, CallError, TimedOut, Unreachable

_MODERATION = re.compile(
    r"exists risk|data.?inspection|\b1301\b|moderation|flagged|content.(filter|policy)|敏感|不安全",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"model.{0,80}(not (found|exist|available)|no longer|unavailable|deprecated|decommissioned)"
    r"|(invalid|unknown) model|insufficient.(balance|credit|quota)|exceeded your.{0,20}quota"
    r"|模型.{0,40}(不存在|下线|不可用)|无可用渠道|余额不足|额度不足",
    re.IGNORECASE,
)
_REFUSED_ACCESS = (401, 402, 403, 404, 405, 410)


class BadAnswer(CallError):
    """The model works, but this answer or request is of no use."""


class Fault(Enum):
    REFUSED = auto()
    """By moderation, and so for this request only."""
    REQUEST = auto()
    PASSING = auto()
    DEAD = auto()


def classify(error: CallError) -> Fault:
    if _MODERATION.search(str(error)):
        return Fault.REFUSED
    if isinstance(error, BadAnswer):
        return Fault.REQUEST
    if says_gone(str(error)) or error.status in _REFUSED_ACCESS:
        return Fault.DEAD
    if error.status in PASSING_STATUSES or isinstance(error, Unreachable | TimedOut):
        return Fault.PASSING
    return Fault.REQUEST if error.status in (400, 413, 422) else Fault.DEAD


def says_gone(text: str) -> bool:
    return _GONE.search(text[:1000]) is not None
