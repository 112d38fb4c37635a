"""Where a credential may be sent."""

from urllib.parse import urlsplit


def is_safe_for_sign_in(url: str) -> bool:
    """Over TLS, or to this machine."""
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return False
    is_loopback = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return bool(parts.hostname) and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback))
