"""What an app does only for its developer's local host: show a traceback, and act as if it had been killed.

The host proves that it is the same user on the same machine, with a key from a file that only they can read. An
address would prove nothing, since a tunnel or a proxy brings strangers in from loopback too.
"""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs
from fastmcp.server.dependencies import get_context

KEY = "iacp/developer"
KILL = "iacp/kill"
TRACEBACK = "iacp/traceback"


def own_key() -> str:
    """It is made at first use."""
    _key_file().parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError), open(os.open(_key_file(), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as new:
        new.write(secrets.token_urlsafe(24))
    return _key_file().read_text()


def is_calling() -> bool:
    if not (given := _sent(KEY)):
        return False
    try:
        return secrets.compare_digest(str(given).encode(), _key_file().read_bytes())
    except OSError:
        return False


def asks_for_a_kill() -> bool:
    return bool(_sent(KILL)) and is_calling()


def _sent(name: str) -> object:
    request = get_context().request_context
    return ((request and request.meta) or {}).get(name)


def _key_file() -> Path:
    return platformdirs.user_data_path("iacp-apps") / "developer.key"
