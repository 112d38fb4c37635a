"""One session of a coding client: its identity, its repository and its hub."""

import os

from iacp.coding.wire import Connection
from iacp.local import checkouts, home, hubs, sessions


class Session:
    """It stays with the repository in which it was first seen, wherever its shell wanders."""

    def __init__(self, name: str, id: str, copy: checkouts.WorkingCopy, enrolment: dict[str, str]) -> None:
        self.name = name
        self.id = id
        self.copy = copy
        self.enrolment = enrolment
        self.checkout = copy.as_checkout(enrolment["name"])
        self.hub = Connection(
            lambda: hubs.find(enrolment.get("hub"), as_agent=True),
            lambda address: sessions.identity(name, id, address.host),
        )

    @property
    def is_delegating(self) -> bool:
        """Whether a subagent is at work whose events look like this session's own."""
        return os.path.exists(self._flag("delegating"))

    def set_delegating(self, is_delegating: bool) -> None:
        if is_delegating:
            self._raise("delegating")
        elif self.is_delegating:
            os.unlink(self._flag("delegating"))

    def is_first_warning(self) -> bool:
        return self._raise("warned")

    def _raise(self, flag: str) -> bool:
        """Whether it was down."""
        try:
            os.close(os.open(self._flag(flag), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        return True

    def _flag(self, flag: str) -> str:
        return home.path(f"{_file(self.name, self.id)}.{flag}")


def is_off() -> bool:
    return os.environ.get("IACP_OFF", "0") not in ("", "0")


def find_session(name: str, id: str, folder: str, follows: bool = True) -> Session | None:
    """None where IACP is off. If it `follows`, a `folder` in another worktree of its repository moves it there."""
    if is_off():
        return None
    here = checkouts.enabled_around(folder)
    root = home.read(_file(name, id)).get("root")
    if here and here[0].root == root:
        return Session(name, id, *here)
    before = checkouts.enabled_around(root) if root else None
    if here and (before is None or (follows and before[1] == here[1])):
        home.write(_file(name, id), {"root": here[0].root})
        return Session(name, id, *here)
    return Session(name, id, *before) if before else None


def _file(name: str, id: str) -> str:
    return f"sessions/{name}-{sessions.instance(id)}"
