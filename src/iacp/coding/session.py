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

    def is_first_warning(self) -> bool:
        try:
            os.close(os.open(home.path(f"{_file(self.name, self.id)}.warned"), os.O_CREAT | os.O_EXCL))
        except FileExistsError:
            return False
        return True


def find_session(name: str, id: str, folder: str) -> Session | None:
    """None where IACP is off: outside enabled repositories, or by `IACP_OFF`."""
    if os.environ.get("IACP_OFF", "0") not in ("", "0"):
        return None
    here = checkouts.enabled_around(folder)
    root = home.read(_file(name, id)).get("root")
    if here and here[0].root == root:
        return Session(name, id, *here)
    before = checkouts.enabled_around(root) if root else None
    # A move to another worktree of the same repository is followed.
    if here and (before is None or before[1] == here[1]):
        home.write(_file(name, id), {"root": here[0].root})
        return Session(name, id, *here)
    return Session(name, id, *before) if before else None


def _file(name: str, id: str) -> str:
    return f"sessions/{name}-{sessions.instance(id)}"
