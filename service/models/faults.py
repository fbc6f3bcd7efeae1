"""What a host's refusal says about the model. Hosts differ, so their words are only hints."""

import re

from service.common.calls import CallError

_MODERATION = re.compile(
    r"exists risk|high risk|data.?inspection|\b1301\b|moderat|flagged|content.?(filter|policy)"
    r"|(?<!case.)(?<!in)sensitive|prohibited|censor|敏感|不安全|内容审核",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"model\b((?![.,] ).){0,60}(not found|not exist|no longer|deprecated|decommissioned)"
    r"|(invalid|unknown) model|模型[^，。]{0,40}(不存在|下线)|无可用渠道",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    r"insufficient.(balance|credit|funds)|balance is (too low|insufficient)|arrear|overdue"
    r"|good standing|free.?tier.{0,30}(only|exhausted)|余额不足|额度不足|欠费",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"(invalid|incorrect|expired).api.?key|api.?key.{0,8}(invalid|not valid|expired)", re.IGNORECASE
)
_BARRED_REGION = re.compile(
    r"(location|country|region|territory).{0,15}not supported|unsupported.(country|region)"
    r"|not available in your (country|region)",
    re.IGNORECASE,
)
_QUOTA = re.compile(r"insufficient.quota|exceeded your.{0,20}quota", re.IGNORECASE)
_DAYS_QUOTA = re.compile(r"per.?day|daily (limit|quota)|limit: 0(?![\d.]\d)", re.IGNORECASE)
_WAIT = re.compile(r"(?:try(?: again)? (?:in|after)|retry.?delay\W*) ?((?:[\d.]+ ?[a-z]+ ?)+)")
_UNIT_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = re.compile(rf"(\d+(?:\.\d+)?) ?({'|'.join(_UNIT_SECONDS)})")
# As an answer's whole text it must name the model, or a model's own refusal could pass for it.
_GONE_AS_ANSWER = re.compile(
    r"\W*(error\W*)?(the )?(model|模型) ?[!-~]+ ?"
    r"((is|has been|was|does) (no longer|not|unavailable|deprecated|removed)|已下线|不存在|不可用)",
    re.IGNORECASE,
)


class Dead(CallError):
    """The host will not serve the model until the operator acts, or the day ends."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause)
        self.fix = fix


class RateLimited(CallError):
    """Or out of credit, which some hosts word alike. What follows tells them apart."""


class ModerationRefusal(CallError):
    """The host refuses this text, and will take others."""


class Declined(CallError):
    """The host refuses the request, and we cannot tell whether it would take others."""


class BadAnswer(CallError):
    """The model works, but this answer or request is of no use."""


def interpreted(error: CallError) -> CallError:
    """As one of the kinds above, if it is one. Any other fault may pass by itself."""
    said, status = str(error), error.status
    if type(error) is not CallError:
        return error
    if status == 451 or (status not in (401, 402) and _MODERATION.search(said)):
        return ModerationRefusal(said)
    if status == 402 or _NO_CREDIT.search(said) or (status != 429 and _QUOTA.search(said)):
        return Dead(said, "top up the account")
    if status == 429 and _DAYS_QUOTA.search(said):
        return Dead(said, "raise the day's quota at the host, or add another model")
    if status == 429:
        return RateLimited(error.cause, status, error.retry_after or _wait_named_in(said))
    if _BARRED_REGION.search(said):
        return Dead(said, "set its `proxy` to one in a region that the host serves")
    if status == 401 or _BAD_KEY.search(said):
        return Dead(said, "check its `api_key`")
    if status in (404, 405, 410) or _NO_MODEL.search(said):
        return Dead(said)
    return Declined(said) if status in (400, 403, 413, 422) else error


def is_moderation(finish_reason: str) -> bool:
    is_withheld = finish_reason in ("safety", "refusal", "blocklist", "recitation")
    return is_withheld or _MODERATION.search(finish_reason) is not None


def is_error_text(content: str) -> bool:
    """A relay's error, passed off as an answer."""
    return _GONE_AS_ANSWER.match(content) is not None


def _wait_named_in(refusal: str) -> float:
    """As in "retry in 17.3s", or "try again in 1m30s"."""
    named = _WAIT.search(refusal.lower())
    spans = _SPAN.findall(named[1]) if named else ()
    return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in spans)
