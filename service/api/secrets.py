import hashlib
import hmac


def is_secret(given: str, secret: str) -> bool:
    """In constant time. Nothing matches a secret that is not set."""
    # Hashes have one length, so the comparison does not reveal the secret's.
    hashes = (hashlib.sha256(text.encode()).digest() for text in (given, secret))
    return hmac.compare_digest(*hashes) and bool(secret)
