"""Which checkouts of a repository are active on this machine, and which are due for a comparison."""

import fcntl
import os

from iacp.checkout.work.records import Record, digest, open_private
from iacp.coding.http import Refused
from iacp.local import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.session import Session
    from iacp.local.repositories import Enabled

# A checkout counts as active for so long after its last hook, in seconds.
ACTIVE_FOR = 86_400


class Roster:
    """A repository's active checkouts on this machine.

    Each is due while it has `asked` for more comparisons than are `done`. One that `is_behind` the default branch can
    conflict even if it is alone.
    """

    def __init__(self, repository: "Enabled") -> None:
        self.folder = home.path(home.CHECKOUTS, digest(f"{repository.hub} {repository.name}"))
        self.record = Record(os.path.join(self.folder, "roster"))

    def roots(self) -> list[str]:
        with self.record as roots:
            return list(roots)

    def due(self) -> list[str]:
        if not os.path.isdir(self.folder):  # The data folder was deleted, and must not come back.
            return []
        try:
            with self.record as roots:
                return [root for root, each in roots.items() if each["asked"] > each["done"]]
        except OSError:
            return []

    def take_turn(self) -> int | None:
        """A descriptor that holds the right to compare until it is closed, or None if another has it."""
        lock = open_private(os.path.join(self.folder, "comparing.lock"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            return None
        return lock


def report(session: "Session", facts: dict[str, object], deadline: float, may_start: bool = False) -> None:
    try:
        session.hub.post(
            "/v1/conflicts.report", {"checkout": session.repository.as_json(), **facts}, deadline, may_start
        )
    except Refused:  # An older hub, which goes on guessing.
        return
