"""Fits a request to what a host has refused or needed before. Pure."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from service.store.usage import Needs

_TOKENS_TO_REASON = 7000
_CAP = re.compile(r"max.?(completion.|output.|new.)?tokens", re.IGNORECASE)
_NUMBER = re.compile(r"""(?<!code["']: )(?<!code["']: ["'])\b\d{3,6}\b""")
# Smaller numbers in a refusal are statuses and the like.
_LOWEST_CEILING = 512
# The fields that a request can do without, and how hosts name them.
_OPTIONAL = {
    "response_format": r"response.format|json.mode|json_object|json_schema",
    "temperature": r"temperature",
    "enable_thinking": r"enable_thinking",
    "think": r"think",
}


def cap_for(answer_tokens: int, needs: Needs) -> int:
    return answer_tokens + _TOKENS_TO_REASON * needs.reasons


def fitted(fields: Mapping[str, Any], needs: Needs) -> dict[str, Any]:
    fields = {name: value for name, value in fields.items() if name not in needs.without}
    if needs.thinking_off:
        fields["enable_thinking"] = False
    if "max_tokens" in fields:
        fields.setdefault(needs.cap_field, fields.pop("max_tokens"))
    if needs.ceiling and needs.cap_field in fields:
        fields[needs.cap_field] = min(fields[needs.cap_field], needs.ceiling)
    return fields


def after_refusal(needs: Needs, sent: Mapping[str, Any], refusal: str) -> Needs | None:
    """What to try next, if the refusal names a field that can give way."""
    if "enable_thinking" in refusal and sent.get("enable_thinking") is not False:
        return None if "enable_thinking" in needs.without else replace(needs, thinking_off=True)
    for name, mention in _OPTIONAL.items():
        if name in sent and re.search(mention, refusal, re.IGNORECASE):
            thinking_off = needs.thinking_off and name != "enable_thinking"
            return replace(needs, without=(*needs.without, name), thinking_off=thinking_off)
    cap = sent.get(needs.cap_field)
    if needs.cap_field == "max_tokens" and cap and "max_completion_tokens" in refusal:
        return replace(needs, cap_field="max_completion_tokens")
    if isinstance(cap, int) and (ceiling := _ceiling(cap, refusal, needs.reasons)):
        return replace(needs, ceiling=ceiling)
    return None


def _ceiling(cap: int, refusal: str, was_raised: bool) -> int:
    """The highest cap that the host names, or else half of one that we raised; 0 for neither."""
    is_about_window = "context" in refusal  # its numbers are then the prompt's, and no limit
    if not (is_about_window or _CAP.search(refusal)):
        return 0
    named = () if is_about_window else map(int, _NUMBER.findall(refusal))
    lower = max((number for number in named if _LOWEST_CEILING <= number < cap), default=0)
    return lower or cap // 2 * (was_raised and cap >= 4 * _LOWEST_CEILING)
