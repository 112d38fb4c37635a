"""One session of a coding client: its identity, its repository and its hub."""

import os

from iacp.coding.contract import Client
from iacp.coding.http import Connection
from iacp.local import endpoints, home, sessions
from iacp.local.repositories import Enabled, enabled_around


class Session:
    """It stays with the repository in which it was first seen, wherever its shell wanders."""

    def __init__(self, client: Client, id: str, repository: Enabled) -> None:
        self.client = client
        self.id = id
        self.repository = repository
        self.hub = Connection(lambda: self.endpoint_of(id))

    def endpoint_of(self, session_id: str) -> endpoints.Endpoint:
        return endpoints.find(self.repository.hub, lambda host: self.client.identity(session_id, host))

    @property
    def is_delegating(self) -> bool:
        """Whether a subagent is at work whose events look like this session's own."""
        return os.path.exists(self._flag("delegating"))

    def set_delegating(self, is_delegating: bool) -> None:
        if is_delegating:
            self._raise("delegating")
        elif self.is_delegating:
            os.unlink(self._flag("delegating"))

    def is_first(self, warning: str) -> bool:
        return self._raise(warning)

    def _raise(self, flag: str) -> bool:
        """Whether it was down."""
        try:
            os.close(os.open(self._flag(flag), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        return True

    def _flag(self, flag: str) -> str:
        return home.path(f"{_file(self.client, self.id)}.{flag}")


def is_off() -> bool:
    return os.environ.get("IACP_OFF", "0") not in ("", "0")


def find_session(client: Client, id: str, folder: str, follows: bool = True) -> Session | None:
    """None where IACP is off. If it `follows`, a `folder` in another worktree of its repository moves it there."""
    if is_off():
        return None
    here = enabled_around(folder)
    root = home.read(_file(client, id)).get("root")
    if here and here.checkout.root == root:
        return Session(client, id, here)
    before = enabled_around(root) if root else None
    if here and (before is None or (follows and (before.name, before.hub) == (here.name, here.hub))):
        home.write(_file(client, id), {"root": here.checkout.root})
        return Session(client, id, here)
    return Session(client, id, before) if before else None


def _file(client: Client, id: str) -> str:
    return f"sessions/{client.agent}-{sessions.instance(id)}"
