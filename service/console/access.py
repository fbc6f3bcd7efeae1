"""Signing in, and what protects a signed-in browser."""

import hashlib
import secrets
import threading
import time
from collections import deque
from datetime import timedelta
from urllib.parse import quote, urlencode

from flask import Flask, request, session
from flask.sessions import SecureCookieSessionInterface

from service.api.secrets import is_secret
from service.store.protocol import Store
from service.store.table import Table, fingerprint

ATTEMPTS_SECONDS = 15 * 60
_ATTEMPTS_PER_ADDRESS = 5
_ATTEMPTS_IN_ALL = 50
_LIFETIME = timedelta(days=14)
_SIGNED_OUT = Table("signed_out", bool)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or origin().startswith("https:")


def origin() -> str:
    """Behind a proxy, only the browser's word says where it is, and it says so only in a POST."""
    said = request.origin if (request.origin or "").startswith("http") else session.get("origin")
    return said or request.host_url.rstrip("/")


def use_sessions(app: Flask, token: str) -> None:
    """Signed by a key from the token, so they serve on every replica, and end with it."""
    app.secret_key = hashlib.sha256(f"console:{token}".encode()).digest()
    app.session_interface = _Cookies()
    app.config.update(
        SESSION_COOKIE_NAME="hotbrief",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=_LIFETIME,
    )


def remember_page() -> None:
    """For `sign_in` to lead back to. The cookie is signed, so no link can name another site."""
    if request.method == "GET":
        query = urlencode(list(request.args.items(multi=True)))
        session["page"] = f"{quote(request.path)}?{query}".removesuffix("?")


def sign_in(store: Store) -> str:
    """Gives the page that was asked for."""
    if not is_signed_in(store):  # else signing out would not end the copies of the older cookie
        session["csrf"] = secrets.token_urlsafe()
    session.permanent = True
    session["origin"] = origin()
    return str(session.pop("page", "/"))


def sign_out(store: Store) -> None:
    """The store ends every copy of the cookie, on every replica."""
    mark = _SIGNED_OUT.put(fingerprint(session["csrf"]), True, int(_LIFETIME.total_seconds()))
    session.clear()
    store.commit([mark])


def is_signed_in(store: Store) -> bool:
    if "csrf" in session and _SIGNED_OUT.get(store, fingerprint(session["csrf"])):
        session.clear()
    return "csrf" in session


def is_from_our_form() -> bool:
    return is_secret(request.form.get("csrf", ""), session.get("csrf", ""))


class Attempts:
    """Counts wrong tokens, by address and in all."""

    def __init__(self) -> None:
        self._failures: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def check(self, address: str, given: str, token: str) -> bool | None:
        """Whether the token is right; None if there were too many tries to say."""
        with self._lock:
            while self._failures and self._failures[0][0] < time.monotonic() - ATTEMPTS_SECONDS:
                self._failures.popleft()
            own = sum(address == known for _, known in self._failures)
            if own >= _ATTEMPTS_PER_ADDRESS or len(self._failures) >= _ATTEMPTS_IN_ALL:
                return None
            if not (is_right := is_secret(given.strip(), token)):
                self._failures.append((time.monotonic(), address))
            return is_right
