"""What a model's failure says about the model."""

import re
from enum import Enum, auto

from service._calls import CallError

_MODERATION = re.compile(
    r"exists risk|data.?inspection|\b1301\b|moderation|flagged|content.(filter|policy)|敏感|不安全",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"model\b((?![.,] ).){0,60}(not found|not exist|no longer|deprecated|decommissioned)"
    r"|(invalid|unknown) model|insufficient.(balance|credit|quota)|exceeded your.{0,20}quota"
    r"|模型[^，。]{0,40}(不存在|下线)|无可用渠道|余额不足|额度不足",
    re.IGNORECASE,
)
# As an answer's whole text it must name the model, or a model's own refusal could pass for it.
_GONE_AS_ANSWER = re.compile(
    r"\W*(error\W*)?(the )?(model|模型) ?[!-~]+ ?"
    r"((is|has been|was|does) (no longer|not|unavailable|deprecated|removed)|已下线|不存在|不可用)",
    re.IGNORECASE,
)
_REFUSED_ACCESS = (401, 402, 404, 405, 410)


class Gone(CallError):
    """The host says that it will not serve the model."""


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
    if isinstance(error, Gone) or says_gone(str(error)) or error.status in _REFUSED_ACCESS:
        return Fault.DEAD
    return Fault.REQUEST if error.status in (400, 403, 413, 422) else Fault.PASSING


def says_gone(error: str) -> bool:
    return _GONE.search(error[:1000]) is not None


def is_error_text(content: str) -> bool:
    """A relay's error, passed off as an answer."""
    return _GONE_AS_ANSWER.match(content) is not None
