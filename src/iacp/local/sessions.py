"""The identity of a coding client's session, and how a program started inside one can tell."""

import os

from iacp.local import home


def identity(name: str, session_id: str, host: str | None) -> str:
    """It depends only on the session's id, so it survives resume and compaction."""
    return os.environ.get("IACP_AGENT") or f"{name}@{host or home.host()}:{instance(session_id)}"


def instance(session_id: str) -> str:
    # FNV-1a, folded to 24 bits. Importing hashlib would load OpenSSL on every tool call.
    value = 0x811C9DC5
    for byte in session_id.encode():
        value = ((value ^ byte) * 0x01000193) & 0xFFFFFFFF
    return f"{(value >> 24) ^ (value & 0xFFFFFF):06x}"


def link(client_pid: str, name: str, session_id: str) -> None:
    """Record which session a client's process runs now. Its relay outlives `/clear`, and reads this."""
    home.write(f"sessions/pid-{int(client_pid)}", {"name": name, "id": session_id})


def linked(client_pid: int, since: float) -> tuple[str, str] | None:
    """The client's name and session id. An older record is that of another process with the same id."""
    file = f"sessions/pid-{client_pid}"
    record = home.read(file)
    return (record["name"], record["id"]) if record and os.stat(home.path(file)).st_mtime >= since else None


def enclosing() -> tuple[str, str | None] | None:
    """The coding client that this process runs inside, if any, and its session's id if that can be told."""
    if os.environ.get("CLAUDECODE") or os.environ.get("CLAUDE_CODE_SESSION_ID"):
        return "claude", os.environ.get("CLAUDE_CODE_SESSION_ID")
    return None
