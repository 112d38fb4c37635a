"""A request to a hub elsewhere, made with the SDK's library so that proxies and certificates count as they do there."""

import ssl
import threading
import time
from concurrent.futures import Future
from functools import cache

import httpx2


def exchange(
    method: str, url: str, headers: dict[str, str], body: bytes, seconds: float, most_bytes: int
) -> tuple[int, bytes]:
    """The status and the body. A `ConnectionRefusedError` means that nothing was sent, and says why."""
    deadline = time.monotonic() + seconds
    outcome: Future[tuple[int, bytes]] = Future()

    def ask() -> None:
        try:
            client = _client(url.lower().startswith("https:"))
            with client.stream(method, url, headers=headers, content=body, timeout=seconds) as response:
                content = b""
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > most_bytes or time.monotonic() > deadline:
                        raise TimeoutError
            outcome.set_result((response.status_code, content))
        except httpx2.ProxyError as error:
            outcome.set_exception(ConnectionRefusedError(f"the proxy answered {str(error)[:100]!r}"))
        except httpx2.ConnectError as error:
            outcome.set_exception(ConnectionRefusedError(str(error)))
        except Exception as error:
            outcome.set_exception(error)

    # In a thread, because no socket's timeout bounds a name lookup, or an answer that drips.
    threading.Thread(target=ask, daemon=True).start()
    return outcome.result(seconds)


@cache
def _client(is_secure: bool) -> httpx2.Client:
    # The relay's waits must not hold up its other calls.
    limits = httpx2.Limits(max_connections=None)
    if not is_secure:
        # A proxy must not see a token that travels in the clear.
        return httpx2.Client(limits=limits, trust_env=False, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    try:
        return httpx2.Client(limits=limits)
    except OSError as error:
        raise ConnectionRefusedError(f"SSL_CERT_FILE cannot be used: {error.strerror}") from None
    except (ValueError, ImportError, httpx2.InvalidURL):
        # The library's own words may quote the proxy's password.
        raise ConnectionRefusedError("HTTPS_PROXY, ALL_PROXY or NO_PROXY is malformed, or asks for SOCKS") from None
