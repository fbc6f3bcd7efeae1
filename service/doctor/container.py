"""The commonest fault under Docker: an address that meant the host."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from service.common.reasons import Text, phrase

_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
_VARIABLES = ("container", "KUBERNETES_SERVICE_HOST")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0")


def container_fix(url: str) -> Text:
    """For an address that did not answer; "" unless it is a container's own."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:  # Apprise takes addresses that are no URL
        return ""
    in_container = any(map(Path.exists, _MARKS)) or any(map(os.environ.get, _VARIABLES))
    if not (in_container and _LOOPBACK.fullmatch(host)):
        return ""
    return phrase(
        "hotbrief runs in a container, where {host} is the container itself. Write the other "
        "service's Compose name, or host.docker.internal for the host (on Linux, with "
        "--add-host host.docker.internal:host-gateway), and have that service listen on 0.0.0.0",
        host=host,
    )
