"""What the engines that need an account share: one POST, and what its errors mean."""

import json
import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from urllib.parse import urlsplit

from service.common.calls import CallError, HostError, call, client_options, request_json
from service.common.timing import Deadline
from service.config.search import SearchSettings

_CODE = re.compile(r'"code": "?(\d{1,9})\b')
_KEY_FIX = "correct its `api_key`"
_CREDIT_FIX = "top up its account, or claim the free allowance"


class AccountFault(CallError):
    """The account is at fault, so no query will work until the operator acts."""


@dataclass(frozen=True, kw_only=True)
class Vendor:
    """Each of its codes may come as the HTTP status, or as the `code` in a body."""

    host: str
    path: str
    shape: tuple[str, ...]
    """A true answer has one of these keys."""
    bad_key: tuple[int, ...] = (401,)
    no_credit: tuple[int, ...]
    no_hits: tuple[int, ...] = ()

    def post(self, settings: SearchSettings, body: object, deadline: Deadline) -> dict[str, Any]:
        """The answer, which is empty for an error that only means no hits."""
        options = client_options(settings.proxy, settings.api_key.get_secret_value())
        url = self._address(settings.url or self.host)

        async def attempt() -> dict[str, Any]:
            try:
                return self._checked(await request_json(options, "POST", url, json=body))
            except HostError as error:
                # Inside the attempt, or a 429 for no credit would be tried again.
                codes = {error.status, *map(int, _CODE.findall(error.said))}
                if codes.intersection(self.no_hits):
                    return {}
                if codes.intersection(self.bad_key):
                    raise AccountFault(error.template, fix=_KEY_FIX, **error.values) from None
                # A firewall's page is no word from the vendor.
                if codes.intersection(self.no_credit) and error.said.startswith("{"):
                    raise AccountFault(error.template, fix=_CREDIT_FIX, **error.values) from None
                raise

        return call(attempt, settings.timeout_seconds, deadline)

    def _address(self, base: str) -> str:
        """Users paste a base that already has the start of the path."""
        starts = accumulate(re.findall(r"/[^/]+", self.path), initial="")
        return base + self.path.removeprefix(max(filter(urlsplit(base).path.endswith, starts)))

    def _checked(self, answer: Any) -> dict[str, Any]:
        if not isinstance(answer, dict):
            raise CallError("the answer holds no list of results")
        is_error = answer.get("error") or str(answer.get("code") or 200) != "200"
        if is_error or answer.keys().isdisjoint(self.shape):
            raise HostError(json.dumps(answer, ensure_ascii=False)[:4096])
        return answer
