"""The coding client that started this relay: which session it runs now, and whether it is still there."""

import os
import time

from iacp.coding.session import Session, find_session, is_off
from iacp.local import checkouts, home, sessions

HOOKED = ("claude", "codex", "gemini")
# A client runs its first hook and starts its servers at about the same time, in either order.
_LINK_SLACK = 60


class Client:
    def __init__(self) -> None:
        self.name = "agent"
        self.pid = os.getppid()
        self.serves_a_subagent = False
        self._started = time.time()
        self._told: str | None = None
        self._own_id = os.urandom(8).hex()

    def introduce(self, title: str) -> None:
        self.name = home.as_name(title, "agent").partition("-")[0]

    def hear(self, session_id: str | None, thread_id: str | None) -> None:
        """Codex starts a relay for each session and subagent, and says which only with its calls."""
        if session_id and thread_id:
            self._told = session_id
            self.serves_a_subagent = thread_id != session_id

    def link(self) -> dict[str, object]:
        return sessions.linked(self.pid, self._started - _LINK_SLACK)

    def session_id(self) -> str | None:
        """Asked anew each time: after `/clear`, the same client runs another session."""
        inherited = os.environ.get("CLAUDE_CODE_SESSION_ID") if self.name == "claude" else None
        found = self._told or self.link().get("id") or inherited
        return str(found) if found else None

    def session(self) -> Session | None:
        """A client with no hooks has one session for as long as this relay lives."""
        return find_session(self.name, self.session_id() or self._own_id, os.getcwd(), follows=False)

    def is_in_an_enabled_repository(self) -> bool:
        return not is_off() and checkouts.enabled_around(os.getcwd()) is not None

    def is_dead(self) -> bool:
        return os.getppid() != self.pid
