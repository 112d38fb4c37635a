"""One session of a coding client: its identity, its repository and its hub."""

import os
import time

from iacp.checkout.discovery import Checkout
from iacp.checkout.work.activity import unused_folders
from iacp.coding.contract import Client
from iacp.coding.http import Connection
from iacp.local import endpoints, home, names, sessions, troubles
from iacp.local.repositories import Enabled, enabled_around, if_enabled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Session:
    """It stays with the repository in which it was first seen, wherever its shell wanders, and if its worktree goes."""

    def __init__(self, client: Client, id: str, repository: Enabled) -> None:
        self.client = client
        self.id = id
        self.repository = repository
        self.hub = Connection(lambda: self.endpoint_of(id))

    def endpoint_of(self, session_id: str) -> endpoints.Endpoint:
        return endpoints.find(self.repository.hub, lambda host: self.client.identity(session_id, host))

    def keep(self, client_pid: int | None = None) -> None:
        """Its files, and that process's, are in use and not to be pruned."""
        for name in (_file(self.client, self.id), *([sessions.link_file(client_pid)] if client_pid else [])):
            if os.path.exists(home.path(name)):
                if_writable(self.id, os.utime, home.path(name))

    @property
    def is_delegating(self) -> bool:
        """Whether a subagent is at work whose events look like this session's own."""
        return os.path.exists(self._flag("delegating"))

    def set_delegating(self, is_delegating: bool) -> None:
        if is_delegating:
            self._raise("delegating")
        elif self.is_delegating:
            os.unlink(self._flag("delegating"))

    def is_first(self, occasion: str) -> bool:
        return self._raise(occasion)

    def _raise(self, flag: str) -> bool:
        """Whether it was down, and is up now."""
        file = self._flag(flag)
        return not os.path.exists(file) and if_writable(self.id, lambda: open(file, "wb").close())

    def _flag(self, flag: str) -> str:
        return home.path(f"{_file(self.client, self.id)}.{flag}")


def is_off() -> bool:
    return os.environ.get("IACP_OFF", "0") not in ("", "0")


def may_be_on(folder: str) -> bool:
    """Also while the list of enabled repositories is damaged."""
    try:
        return not is_off() and enabled_around(folder) is not None
    except home.Damaged:
        return True


def working_folder() -> str:
    """The root, if it has been deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/"


def find_session(client: Client, id: str, folder: str, follows: bool = True, is_new: bool = False) -> Session | None:
    """None where IACP is off. If it `follows`, a `folder` in another worktree of its repository moves it there."""
    if is_off():
        return None
    here = enabled_around(folder)
    # A new session is told apart wherever it starts, or its next event would find the other's record.
    if here or (is_new and names.was_used(client.agent, id)):
        if_writable(id, names.claim, client.agent, id, is_new if follows else None)
    record = home.read(_file(client, id))
    if here and record == _record_of(here):
        return Session(client, id, here)
    before = enabled_around(record["root"]) if "root" in record else None
    if before is None and "git_folder" in record and not os.path.exists(os.path.join(record["root"], ".git")):
        # Its worktree is gone. Whichever checkout it enters next will do, if its hub is the same.
        before = if_enabled(Checkout(record["root"], record["git_folder"]))
        is_akin = here and before and before.hub == here.hub
    else:
        is_akin = here and before and (before.name, before.hub) == (here.name, here.hub)
    if here and (before is None or (follows and is_akin)):
        if_writable(id, home.write, _file(client, id), _record_of(here))
        return Session(client, id, here)
    return Session(client, id, before) if before else None


def if_writable(session_id: str, write: "Callable[..., object]", *arguments: object) -> bool:
    """Whether it was written. A session is guarded without its records too, so a full disk is only a trouble."""
    try:
        write(*arguments)
    except OSError as error:
        text = (
            f"IACP cannot write to {home.path()}: {error.strerror}. "
            "Until it can, a session may lose its repository or miss a wake-up."
        )
        troubles.note("unwritable", text, names.fingerprint(session_id))
        return False
    return True


def tidy_up(deadline: float) -> None:
    """What is not done by then is left for the next session."""
    home.refresh_spares()
    troubles.prune()
    for folder in unused_folders(home.path(home.CHECKOUTS)):
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
    for name, files in sessions.unused().items():
        if time.monotonic() > deadline:
            return
        if not name.startswith("pid-"):
            names.retire(name)
        home.delete(files)


def _record_of(enabled: Enabled) -> dict[str, str]:
    return {"root": enabled.checkout.root, "git_folder": enabled.checkout.git_folder}


def _file(client: Client, id: str) -> str:
    return f"sessions/{client.agent}-{names.instance_of(client.agent, id)}"
