"""What this machine notes about sessions: their short names, their processes, and when their hooks last worked."""

import os
import time

from iacp.local import home

KEPT_FOR = 30 * 86_400


def instance(session_id: str) -> str:
    # FNV-1a, folded to 24 bits. Importing hashlib would load OpenSSL on every tool call.
    value = 0x811C9DC5
    for byte in session_id.encode():
        value = ((value ^ byte) * 0x01000193) & 0xFFFFFFFF
    return f"{(value >> 24) ^ (value & 0xFFFFFF):06x}"


def link(client_pid: int, name: str, session_id: str, is_attended: bool) -> None:
    """Record which session a client's process runs now, for its relay."""
    home.write(link_file(client_pid), {"name": name, "id": session_id, "attended": is_attended, "at": time.time()})


def link_file(client_pid: int) -> str:
    return f"sessions/pid-{client_pid}"


def linked(client_pid: int, since: float) -> dict[str, object]:
    """Empty if there is no record, or only an older one, left by another process with the same id."""
    record = home.read(link_file(client_pid))
    return record if record.get("at", 0) >= since else {}


def note_contact(name: str, moment: str) -> None:
    """For `iacp doctor`. The file's time is the record."""
    os.close(os.open(contact_file(name, moment), os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))


def contact_file(name: str, moment: str) -> str:
    return home.path(f"sessions/contact-{name}-{moment}")


def unused() -> dict[str, list[str]]:
    """The files of each session, or client's process, that has long been silent, by its name."""

    def subject_of(file: str) -> str:
        agent, _, rest = file.rpartition("-")
        return f"{agent}-{rest.partition('.')[0]}"

    found = home.unused("sessions", KEPT_FOR, subject_of)
    return {name: files for name, files in found.items() if not name.startswith("contact-")}


def session_of_an_ancestor(name: str) -> str | None:
    import psutil

    for ancestor in psutil.Process().parents():
        # Linux dates a process from the boot time, which is only known to the second.
        record = linked(ancestor.pid, ancestor.create_time() - 2)
        if record.get("name") == name:
            return str(record["id"])
    return None


def command_line(pid: int) -> list[str]:
    """Empty if that process is gone."""
    import psutil

    try:
        process = psutil.Process(pid)
        return [process.exe(), *process.cmdline()[1:]]
    except psutil.Error:
        return []
