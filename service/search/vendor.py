"""What the engines that need an account share: one POST, and what its errors mean."""

import json
import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from urllib.parse import urlsplit

from service.common.calls import CallError, call, client_options, request_json
from service.common.timing import Deadline
from service.config.search import SearchSettings

_CODE = re.compile(r'"code": "?(\d{1,9})\b')


class AccountFault(CallError):
    """The account is at fault, so no query will work until the operator acts."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{fix} ({cause})")  # the fix first, since a long line is cut
        self.cause, self.fix = cause, fix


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
            except CallError as error:
                # Inside the attempt, or a 429 for no credit would be tried again.
                codes = {error.status, *map(int, _CODE.findall(str(error)))}
                if codes.intersection(self.no_hits):
                    return {}
                if codes.intersection(self.bad_key):
                    raise AccountFault(str(error), "correct its `api_key`") from error
                if codes.intersection(self.no_credit):
                    fix = "top up its account, or claim the free allowance"
                    raise AccountFault(str(error), fix) from error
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
            raise CallError(f"it answered {json.dumps(answer, ensure_ascii=False)[:4096]}")
        return answer
