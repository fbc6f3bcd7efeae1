"""Turns `newsnow://id`, `dailyhot://route` and `rsshub://route` into an instance's address."""

import hashlib
import re
from urllib.parse import parse_qs, urlencode

SCHEMES = ("newsnow", "dailyhot", "rsshub")


def resolve(url: str, base: str, access_key: str = "", is_ranking: bool = False) -> str:
    """What `url` has in its own query is left as it is."""
    scheme, _, rest = url.partition("://")
    path, _, query = f"/{rest.lstrip('/')}".partition("?")
    parameters = {}
    if scheme == "newsnow":
        # Without `latest`, a list may be 30 minutes old.
        path, parameters = "/api/s", {"id": path.strip("/"), "latest": "true"}
    elif scheme == "rsshub":
        parameters = _access(path, access_key) if access_key else {}
        if is_ranking:  # or RSSHub puts the newest row first
            parameters["sorted"] = "false"
    own = parse_qs(query)
    added = urlencode({name: value for name, value in parameters.items() if name not in own})
    query = "&".join(filter(None, (query, added)))
    return f"{base}{path}?{query}".removesuffix("?")


def _access(path: str, key: str) -> dict[str, str]:
    # A code opens one route only. Versions may hash an escaped path either way, so it gets the key.
    if not re.fullmatch(r"[\w/.~,=+@:-]*", path, re.ASCII):
        return {"key": key}
    return {"code": hashlib.md5(f"{path}{key}".encode(), usedforsecurity=False).hexdigest()}
