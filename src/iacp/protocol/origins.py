"""Whether a URL can be called, and whether a credential may be sent there."""

from urllib.parse import urlsplit


def fault_in(url: str) -> str | None:
    """Why it is no address of an HTTP server, as the rest of a sentence that starts with it."""
    if not url.lower().startswith(("http://", "https://")):
        return "is not an http or https URL"
    if " " in url or not url.isprintable():
        return "has a space or a control character in it"
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
    except ValueError:
        return "has a malformed host"
    try:
        _ = parts.port
    except ValueError:
        return "has a port that is not a number up to 65535"
    return None if host else "has no host"


def is_safe_for_sign_in(url: str) -> bool:
    """Over TLS, or to this machine."""
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return False
    is_loopback = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return bool(parts.hostname) and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback))
