"""The identity of a coding client's session, and how a program started inside one can tell."""

import os
import time

from iacp.local import home


def identity(name: str, session_id: str, host: str | None) -> str:
    """It depends only on the session's id, so it survives resume and compaction."""
    chosen = os.environ.get("IACP_AGENT")
    # Codex's daemon gives every terminal the first one's environment, so there it cannot name one session.
    if chosen and name != "codex":
        return chosen
    return f"{chosen.partition(':')[0] if chosen else f'{name}@{host or home.host()}'}:{instance(session_id)}"


def instance(session_id: str) -> str:
    # FNV-1a, folded to 24 bits. Importing hashlib would load OpenSSL on every tool call.
    value = 0x811C9DC5
    for byte in session_id.encode():
        value = ((value ^ byte) * 0x01000193) & 0xFFFFFFFF
    return f"{(value >> 24) ^ (value & 0xFFFFFF):06x}"


def link(client_pid: int, name: str, session_id: str) -> str | None:
    """Record which session a client's process runs now, for its relay. Returns the one that it ran before."""
    file = f"sessions/pid-{client_pid}"
    before = home.read(file).get("id")
    is_attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
    home.write(file, {"name": name, "id": session_id, "attended": is_attended, "at": time.time()})
    return before if before != session_id else None


def linked(client_pid: int, since: float) -> dict[str, object]:
    """Empty if there is no record, or only an older one, left by another process with the same id."""
    record = home.read(f"sessions/pid-{client_pid}")
    return record if record.get("at", 0) >= since else {}


def enclosing() -> tuple[str, str | None] | None:
    """The coding client that this process runs inside, if any, and its session's id if that can be told."""
    variable = os.environ.get
    found: list[tuple[str, str | None]] = []
    if variable("CLAUDECODE") or variable("CLAUDE_CODE_SESSION_ID"):
        found.append(("claude", variable("CLAUDE_CODE_SESSION_ID")))
    if variable("CODEX_SESSION_ID") or variable("CODEX_THREAD_ID"):
        found.append(("codex", variable("CODEX_SESSION_ID")))
    if variable("GEMINI_CLI"):
        found.append(("gemini", _session_of_an_ancestor("gemini")))
    # One client inside another leaves the variables of both, and they do not say which is the inner one.
    return (found[0][0], None) if len(found) > 1 else next(iter(found), None)


def note_contact(name: str, moment: str) -> None:
    """For `iacp doctor`. The file's time is the record."""
    os.close(os.open(contact_file(name, moment), os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))


def contact_file(name: str, moment: str) -> str:
    return home.path(f"sessions/contact-{name}-{moment}")


def _session_of_an_ancestor(name: str) -> str | None:
    import psutil

    for ancestor in psutil.Process().parents():
        # Linux dates a process from the boot time, which is only known to the second.
        record = linked(ancestor.pid, ancestor.create_time() - 2)
        if record.get("name") == name:
            return str(record["id"])
    return None
