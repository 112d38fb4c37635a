"""The name by which a session is known, on this machine and in its identity. No two sessions get the same.

Six digits are short enough to say, but two in some thousands of sessions share them. So the first to come claims them,
and a later one gets sixteen. A claim is never pruned, since the hub keeps a name's mail for good. It is a symbolic
link, which is made whole or not at all, by one process only, and holds no block of the disk.
"""

import os

from iacp.local import home, sessions


def fingerprint(session_id: str) -> str:
    # FNV-1a, in 64 bits.
    value = 0xCBF29CE484222325
    for byte in session_id.encode():
        value = ((value ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    return f"{value:016x}"


def instance_of(agent: str, session_id: str) -> str:
    short, long = sessions.instance(session_id), fingerprint(session_id)
    try:
        return short if os.readlink(_link(f"{agent}-{short}")) == long else long
    except FileNotFoundError:
        return long if os.path.lexists(_link(f"{agent}-{long}")) else short


def claim(agent: str, session_id: str, is_new: bool | None) -> None:
    """Release 0.1.0 used names without claiming them. Such a name goes to the first session that is not new.

    `is_new` is None where that cannot be told.
    """
    short, long = f"{agent}-{sessions.instance(session_id)}", fingerprint(session_id)
    if os.path.lexists(_link(short)) or os.path.lexists(_link(f"{agent}-{long}")):
        return
    if is_new is False or not was_used(agent, session_id):
        _make(short, long)
    elif is_new:
        _make(f"{agent}-{long}", long)


def was_used(agent: str, session_id: str) -> bool:
    """Whether a session with these six digits has left a trace other than a claim."""
    short = f"{agent}-{sessions.instance(session_id)}"
    return os.path.exists(home.path("sessions", short)) or os.path.lexists(_link(f"{short}.used"))


def retire(name: str) -> None:
    """Its session's files are about to go, and are the only sign of it if it was never claimed."""
    if not os.path.lexists(_link(name)):
        _make(f"{name}.used", "unclaimed")


def _make(name: str, target: str) -> None:
    home.make("names")
    try:
        os.symlink(target, _link(name))
    except FileExistsError:
        return


def _link(name: str) -> str:
    return home.path("names", name)
