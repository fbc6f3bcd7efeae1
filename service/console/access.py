"""Signing in, and what protects a signed-in browser."""

import hashlib
import secrets
import threading
import time
from collections import deque
from datetime import timedelta

from flask import Flask, request, session
from flask.sessions import SecureCookieSessionInterface

from service.api.secrets import is_secret

ATTEMPTS_SECONDS = 15 * 60
_ATTEMPTS_PER_ADDRESS = 5
_ATTEMPTS_IN_ALL = 50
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
        # Behind a TLS proxy, only the browser's own word says that it used https.
        return request.is_secure or (request.origin or "").startswith("https:")


def use_sessions(app: Flask, token: str) -> None:
    """Signed by a key from the token, so they serve on every replica, and end with it."""
    app.secret_key = hashlib.sha256(f"console:{token}".encode()).digest()
    app.session_interface = _Cookies()
    app.config.update(
        SESSION_COOKIE_NAME="hotbrief",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=14),
    )


def sign_in() -> None:
    session.permanent = True
    session["csrf"] = secrets.token_urlsafe()


def is_signed_in() -> bool:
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
