"""The data folder, `IACP_HOME`, and the small JSON files in it.

`hub.json` is written by the local hub: its `url`, its operator's `token` and the `agent_token`.
`machine.json` is written by commands: the `host` name, the enabled `repositories` by their git folder,
the `logins` to other hubs by URL, and the `hub` to use outside those repositories, if not the local one.
Each of these two has a spare copy. `checkouts/` holds uncommitted work. Every other file can be made anew.
"""

import os
import time

from iacp.local import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

HUB_FILE = "hub.json"
MACHINE_FILE = "machine.json"
TROUBLES = "troubles"
CHECKOUTS = "checkouts"
COMMANDS = "commands"

# What a field must be, if it is there, in the files that have a spare.
_FIELDS: "dict[str, dict[str, Any]]" = {
    HUB_FILE: {"url": str, "token": str, "agent_token": str, "version": str | None, "database": str | None},
    MACHINE_FILE: {"host": str, "repositories": dict, "logins": dict, "hub": str | None},
}
_WITHOUT_A_SPARE = {
    HUB_FILE: "delete it, run `iacp stop`, and start `iacp serve` with the --database that it had, if any",
    MACHINE_FILE: "delete it, and run `iacp login` and `iacp setup` again where you had",
}


class LocalError(Exception):
    """Something on this machine is in the way. The message says what, and what to do."""


class Damaged(LocalError):
    """A file that cannot be rebuilt."""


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
    """Empty if there is no such file. A damaged one is mended, if it can be."""
    try:
        with open(path(name), "rb", buffering=0) as file:
            stored = file.read()
            try:
                return _parse(name, stored)
            except ValueError as error:
                return _mend(name, error, stored, os.fstat(file.fileno()).st_mtime_ns)
    except (FileNotFoundError, NotADirectoryError):
        return {}


def write(name: str, content: "dict[str, Any]") -> None:
    make(os.path.dirname(name))
    text = quickjson.dumps(content).encode() + b"\n"
    # The spare first, so that after a failure the file itself is as it was.
    for each in (f"{name}.spare", name) if name in _FIELDS else (name,):
        replace_file(path(each), text, 0o600, is_durable=name in _FIELDS)


def refresh_spares() -> None:
    """A person, or an earlier release, writes only the file itself."""
    for name in _FIELDS:
        if (content := read(name)) and content != _spare(name):
            replace_file(path(f"{name}.spare"), quickjson.dumps(content).encode() + b"\n", 0o600, is_durable=True)


def replace_file(target: str, content: bytes, mode: int, is_durable: bool = False) -> None:
    """A reader sees the old content or the new, never a part of either. If it `is_durable`, also after a power cut."""
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
            if is_durable:
                file.flush()
                os.fsync(file)
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def unused(folder: str, kept_for: float, subject_of: "Callable[[str], str]") -> dict[str, list[str]]:
    """The files of each subject that has had none written for so many seconds."""
    oldest, live = time.time() - kept_for, set()
    files: dict[str, list[str]] = {}
    try:
        with os.scandir(path(folder)) as entries:
            for entry in entries:
                files.setdefault(subject := subject_of(entry.name), []).append(entry.path)
                if entry.stat().st_mtime >= oldest:
                    live.add(subject)
    except FileNotFoundError:  # There is no folder yet, or another process is at work in it. Next time, then.
        return {}
    return {subject: each for subject, each in files.items() if subject not in live}


def delete(files: list[str]) -> None:
    for file in files:
        try:
            os.unlink(file)
        except FileNotFoundError:
            continue


def _parse(name: str, stored: bytes) -> "dict[str, Any]":
    if not stored:
        raise ValueError("it is empty")
    content = quickjson.loads(stored.decode().removeprefix("\ufeff"))
    for field, kind in _FIELDS.get(name, {}).items():
        if field not in content:
            continue
        if not isinstance(content[field], kind):
            raise ValueError(f"`{field}` is not {'an object' if kind is dict else 'a string'}")
        for key, entry in content[field].items() if kind is dict else ():
            if not isinstance(entry, dict) or (field == "repositories" and "name" not in entry):
                raise ValueError(f"the entry for {key} in `{field}` is not whole")
    return content


def _spare(name: str) -> "dict[str, Any]":
    try:
        with open(path(f"{name}.spare"), "rb") as file:
            return _parse(name, file.read())
    except (FileNotFoundError, ValueError):
        return {}


def _mend(name: str, why: ValueError, remains: bytes, damaged_at: int) -> "dict[str, Any]":
    """Processes that find the same damage at once all write the same, and it is one trouble."""
    content = _spare(name)
    if name in _FIELDS and not content:
        raise Damaged(f"{path(name)} is damaged: {why}. Mend it, or {_WITHOUT_A_SPARE[name]}.") from None
    text = f"IACP found {path(name)} damaged ({why}), and {'restored it' if content else 'made it anew'}."
    try:
        if content and remains:  # Somebody's edit, perhaps.
            replace_file(path(f"{name}.damaged"), remains, 0o600)
            text += f" What it held is in {name}.damaged."
        write(name, content)
        # As `troubles.note` would, which builds on this module.
        write(f"{TROUBLES}/mended-{os.path.basename(name)}-{damaged_at}@", {"text": text})
    except OSError:  # On a full disk, the next reader tries again.
        pass
    return content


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
