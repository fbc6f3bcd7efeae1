"""What a host's refusal says about the model. Hosts differ, so their words are only hints."""

import re

from service.common.calls import CallError, HostError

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
_DAYS_QUOTA = re.compile(r"PerDay|[Dd]aily (limit|quota)|limit: 0(?![\d.]\d)")
_PER_MINUTE = re.compile(r"per.?(min|sec)|每分钟", re.IGNORECASE)
_LONGEST_WAIT_SECONDS = 1800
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

    code = "dead"


class RateLimited(HostError):
    """Or out of credit, which some hosts word alike. What follows tells them apart."""


class Declined(HostError):
    """The host refuses the request, and we cannot tell whether it would take others."""


class ModerationRefusal(CallError):
    """The host refuses this text, and will take others."""


class BadAnswer(CallError):
    """The model works, but this answer or request is of no use."""

    code = "bad_answer"


class GivenUp(BadAnswer):
    """There was no time to wait for the answer, which is no failure of the model's."""

    def __init__(self) -> None:
        super().__init__("the pass ran out of time")


class TooSlow(GivenUp):
    """For a light task's share of the pass, which says nothing about its briefs."""


def interpreted(error: HostError, asked: str = "") -> CallError:
    """As one of the kinds above, if it is one. Any other fault may pass by itself."""
    status, wait = error.status, error.retry_after or _wait_named_in(error.said)

    def says(words: re.Pattern[str]) -> bool:  # and does not only repeat a headline
        return any(found[0] not in asked for found in words.finditer(error.said))

    def dead(fix: str) -> Dead:
        return Dead(error.template, fix, **error.values)

    if status == 451 or (status not in (401, 402) and _MODERATION.search(error.said)):
        return ModerationRefusal(error.template, **error.values)
    if status == 429 and (says(_DAYS_QUOTA) or wait > _LONGEST_WAIT_SECONDS):
        return dead(fix="raise the day's quota at the host, or add another model")
    if status == 429 and (wait or says(_PER_MINUTE) or not says(_NO_CREDIT)):
        return RateLimited(error.said, status, wait)
    if status == 402 or says(_NO_CREDIT) or says(_QUOTA):
        return dead(fix="top up the account")
    if says(_BARRED_REGION):
        return dead(fix="set its `proxy` to one in a region that the host serves")
    if status == 401 or says(_BAD_KEY):
        return dead(fix="check its `api_key`")
    if status in (404, 405, 410) or says(_NO_MODEL):
        return dead(fix="")
    return Declined(error.said, status) if status in (None, 400, 403, 413, 422, 500) else error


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
