"""Turns `newsnow://id`, `dailyhot://route` and `rsshub://route` into an instance's address."""

import hashlib
import re
from urllib.parse import urlencode

SCHEMES = ("newsnow", "dailyhot", "rsshub")


def resolve(url: str, base: str, access_key: str = "") -> str:
    scheme, _, rest = url.partition("://")
    path, _, query = f"/{rest.lstrip('/')}".partition("?")
    parameters = {}
    if scheme == "newsnow":
        path, parameters = "/api/s", {"id": path.strip("/")}
    elif scheme == "rsshub" and access_key:
        parameters = _access(path, access_key)
    query = "&".join(filter(None, (query, urlencode(parameters))))
    return f"{base}{path}?{query}".removesuffix("?")


def _access(path: str, key: str) -> dict[str, str]:
    # A code opens one route only. Versions may hash an escaped path either way, so it gets the key.
    if not re.fullmatch(r"[\w/.~,=+@:-]*", path, re.ASCII):
        return {"key": key}
    return {"code": hashlib.md5(f"{path}{key}".encode(), usedforsecurity=False).hexdigest()}
