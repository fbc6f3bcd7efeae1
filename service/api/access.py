"""Who may read the feeds and their pages."""

from flask import request
from werkzeug.exceptions import NotFound, Unauthorized

from service.api.secrets import is_secret
from service.config.digests import FeedSettings


def check_access(access: FeedSettings) -> None:
    if not (access.public or access.key):
        raise NotFound("Feeds are off: set `feeds.key` or `feeds.public`.")
    given = request.args.get("key") or request.headers.get("Authorization", "").removeprefix(
        "Bearer "
    )
    # In an address, a `+` that was pasted as it is arrives as a space.
    given, key = (text.replace(" ", "+") for text in (given, access.key.get_secret_value()))
    if not (access.public or is_secret(given, key)):
        raise Unauthorized("Add `?key=` and the value of `feeds.key`.")
