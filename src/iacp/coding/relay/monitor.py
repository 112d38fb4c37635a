"""What the relay does that no hook can: wake an idle session, and report one that was interrupted or has died."""

import os
import threading
import time
from contextlib import suppress

from iacp.coding import clients
from iacp.coding.contract import WAKE_LINE, Client, Process
from iacp.coding.session import Session, find_session, is_off, may_be_on, working_folder
from iacp.local import home
from iacp.local.home import LocalError
from iacp.protocol import limits

_GLANCE = 0.25
_LONGEST_PAUSE = 30.0
# A killed client's pipes close a moment before its children are given another parent.
_DYING = 0.3


class Monitor:
    """Of the client that started this relay, and greeted it by that name."""

    def __init__(self, mcp_name: str) -> None:
        known = [name for name in clients.NAMES if mcp_name.startswith(clients.client(name).mcp_name)]
        self.process = clients.process(known[0]) if known else Process(Client())
        self._has_hooks = self.process.has_hooks()
        self._folder = working_folder()
        self._own_id = os.urandom(8).hex()
        if not known:  # Its agents are called by the first word of its name.
            self.process.client.agent = home.as_name(mcp_name, "agent").partition("-")[0]

    def may_be_on(self) -> bool:
        return not is_off() if self.process.starts_relay_anywhere else may_be_on(self._folder)

    def session(self, id: str | None = None) -> Session | None:
        """None where IACP is off. Where no hook runs, there is one session for as long as this relay lives."""
        id = id or self.process.session_id() or self._own_id
        return find_session(self.process.client, id, self._folder, follows=False)

    def start(self) -> None:
        for watch in (self._keep_waking, self._report_interruptions):
            threading.Thread(target=watch, daemon=True).start()

    def is_dead(self) -> bool:
        return os.getppid() != self.process.pid

    def report_if_dead(self) -> None:
        """The relay is closing. Unless its client has gone too, that means nothing: it may be started again.

        But where no hook would report the end, this is the only sign. A client may start none in a deleted folder.
        """
        until = time.monotonic() + _DYING
        is_only_sign = not (self._has_hooks and os.path.isdir(self._folder))
        while not (has_ended := self.is_dead() or is_only_sign) and time.monotonic() < until:
            time.sleep(0.01)
        if has_ended and not self.process.serves_a_subagent and (session := self.session()):
            session.hub.post("/v1/agents.leave", {}, time.monotonic() + 2, may_start=False)

    def _report_interruptions(self) -> None:
        for _ in self.process.interruptions():
            with suppress(LocalError, OSError):
                if session := self.session():
                    session.hub.post("/v1/hooks.report", {"moment": "abort"}, time.monotonic() + 2, may_start=False)

    def _keep_waking(self) -> None:
        """Keeps one long poll open for the session, which also tells the hub that the session is there."""
        pause = _GLANCE
        while not self.process.serves_a_subagent:
            known = self._whereabouts()
            with suppress(LocalError, OSError):
                session = self.session() if self.process.session_id() or not self._has_hooks else None
                if session and self._await_wake(session):
                    pause = _GLANCE
                    continue
            # The hub is down, or the agent has not joined it. Only local files are watched meanwhile.
            until = time.monotonic() + pause
            while time.monotonic() < until and self._whereabouts() == known:
                time.sleep(_GLANCE)
            pause = min(2 * pause, _LONGEST_PAUSE) if self._whereabouts() == known else _GLANCE

    def _await_wake(self, session: Session) -> bool:
        """Whether the agent is present."""
        session.keep(self.process.pid)
        machine = home.read(home.MACHINE_FILE)
        by = machine.get("wake", "owner") if self.process.can_wake() else "off"
        cap = {"per_hour": machine["wakes_per_hour"]} if "wakes_per_hour" in machine else {}
        asking = {"by": by, "wait": limits.LONGEST_WAIT, **cap}
        alarm = session.hub.post("/v1/agents.await_wake", asking, time.monotonic() + limits.LONGEST_WAIT + 10, False)
        if alarm.get("wake") and home.read(home.MACHINE_FILE).get("wake") != "off":
            self.process.wake(session.id, WAKE_LINE)
        return bool(alarm.get("present"))

    def _whereabouts(self) -> object:
        """Changes with each prompt, and when the client starts another session."""
        with suppress(LocalError, OSError):
            return self.process.session_id(), self.process.link()
        return None
