"""The data folder, `IACP_HOME`, and the small JSON files in it.

`hub.json` is written by the local hub: its `url`, its operator's `token` and the `agent_token`.
`machine.json` is written by commands: the `host` name, the enabled `repositories` by their git folder,
the `logins` to other hubs by URL, and the `hub` to use outside those repositories, if not the local one.
"""

import os

from iacp.local import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HUB_FILE = "hub.json"
MACHINE_FILE = "machine.json"


class LocalError(Exception):
    """Something on this machine is in the way. The message says what, and what to do."""


def path(*parts: str) -> str:
    folder = os.environ.get("IACP_HOME")
    if not folder:
        import platformdirs

        folder = platformdirs.user_data_dir("iacp")
    return os.path.join(os.path.abspath(os.path.expanduser(folder)), *parts)


def make(*parts: str) -> str:
    os.makedirs(path(), mode=0o700, exist_ok=True)
    os.makedirs(path(*parts), exist_ok=True)
    return path(*parts)


def read(name: str) -> "dict[str, Any]":
    """Empty if there is no such file."""
    try:
        with open(path(name), "rb", buffering=0) as file:
            return quickjson.loads(file.read().decode().removeprefix("\ufeff"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise LocalError(f"{path(name)} is damaged: {error}. Mend it, or delete it and run `iacp setup`.") from None


def write(name: str, content: "dict[str, Any]") -> None:
    make(os.path.dirname(name))
    replace_file(path(name), quickjson.dumps(content).encode() + b"\n", 0o600)


def replace_file(target: str, content: bytes, mode: int) -> None:
    """A reader sees the old content or the new, never a part of either."""
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def host() -> str:
    """This machine's name in identities. It is fixed at first use, because a laptop's own name drifts."""
    machine = read(MACHINE_FILE)
    if "host" not in machine:
        machine["host"] = as_name(os.uname().nodename.partition(".")[0], "machine")
        write(MACHINE_FILE, machine)
    return str(machine["host"])


def as_name(text: str, fallback: str) -> str:
    """The nearest thing to `text` that can be part of an identity."""
    name = "".join(char if char.isascii() and (char.isalnum() or char in "._") else "-" for char in text.lower())
    name = name.strip("._-")[:40]
    return name if name not in ("", "iacp") else fallback
