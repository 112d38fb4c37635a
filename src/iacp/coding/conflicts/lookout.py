"""Decides when a repository's checkouts are compared: in the background after a change, and at the latest at a stop."""

import os
import time

from iacp.coding.conflicts.roster import ACTIVE_FOR, Roster, report
from iacp.local import names, troubles
from iacp.local.home import LocalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.checkout.discovery import Checkout
    from iacp.coding.session import Session

LONGEST_AT_A_STOP = 20
_LONGEST_IN_THE_BACKGROUND = 120
# So that a burst of edits is compared once.
_LULL = 0.3
_REFERENCES = ("refs/heads", "refs/remotes/origin", "refs/remotes/upstream", "packed-refs", "reftable")


class Lookout:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._roster = Roster(session.repository)
        self._root = session.repository.checkout.root

    def note(self, has_written: bool, deadline: float, may_start: bool) -> bool:
        """Returns whether a comparison should start now. On a full disk none does, as the tracker has said."""
        try:
            return self._note(has_written, deadline, may_start)
        except OSError:
            return False

    def excerpts_for(self, text: str) -> str:
        from iacp.coding.conflicts.ledger import Ledger

        try:
            return Ledger(self._roster).excerpts_for(self._root, text)
        except OSError:
            return ""

    def _note(self, has_written: bool, deadline: float, may_start: bool) -> bool:
        """A remote hub may know of company on other machines."""
        references, now = _references_of(self._session.repository.checkout), time.time()
        with self._roster.record as roots:
            own = roots.setdefault(self._root, {"asked": 0, "done": 0, "at": 0, "known_at": 0})
            has_moved, own["references"] = own.get("references") != references, references
            own["asked"] += has_written or has_moved
            own["is_doubtful"] = own.get("is_doubtful") or has_moved
            own["at"] = now if now - own["at"] > 60 else own["at"]
            has_company = any(now - each["at"] < ACTIVE_FOR for root, each in roots.items() if root != self._root)
            may_conflict = has_company or own.get("is_behind")
            is_unknown = now - own["known_at"] > ACTIVE_FOR
        if is_unknown:
            self._introduce(deadline, may_start)
        return bool(has_moved or (has_written and (may_conflict or not self._session.hub.locate().is_local)))

    def compare_at_leisure(self) -> None:
        """Whoever has the turn compares for all."""
        time.sleep(_LULL)
        while self._roster.due() and (lock := self._roster.take_turn()) is not None:
            if not self._compare(lock, self._roster.due(), _LONGEST_IN_THE_BACKGROUND):
                return
            time.sleep(_LULL)

    def compare_now(self) -> float:
        """Returns how long that took, apart from any wait for the hub."""
        began = time.monotonic()
        while self._root in self._roster.due() and time.monotonic() - began < LONGEST_AT_A_STOP:
            if (lock := self._roster.take_turn()) is not None:
                is_done = self._compare(lock, [self._root], LONGEST_AT_A_STOP)
                return time.monotonic() - began if is_done is not None else 0
            time.sleep(0.01)
        return time.monotonic() - began

    def _compare(self, lock: int, roots: list[str], patience: float) -> bool | None:
        """Whether it worked. None if the hub did not answer."""
        try:
            from iacp.coding.conflicts import rounds

            rounds.compare(self._session, self._roster, roots, time.monotonic() + patience)
        except LocalError:
            return None
        except Exception as error:
            text = f"IACP could not compare {self._root} with other checkouts. {error} Conflicts may go untold."
            troubles.note("uncompared", text, names.fingerprint(self._session.id))
            return False
        finally:
            os.close(lock)
        return True

    def _introduce(self, deadline: float, may_start: bool) -> None:
        """So that the hub stops guessing about this checkout, as it must for hooks of 0.1.0."""
        report(self._session, {}, deadline, may_start)
        with self._roster.record as roots:
            roots[self._root]["known_at"] = time.time()


def _references_of(checkout: "Checkout") -> list[int]:
    """Changes with a commit, a fetch or a switch: git renames a file into one of these."""
    shared = (os.path.join(checkout.git_folder, name) for name in _REFERENCES)
    files = (*shared, *(os.path.join(checkout.own_folder, name) for name in ("HEAD", "logs/HEAD")))
    return [os.stat(file).st_mtime_ns for file in files if os.path.exists(file)]
