"""What the relay does that no hook can: wake an idle session, and report one that has died."""

import threading
import time
from contextlib import suppress

from iacp.coding.relay import claude_code, codex
from iacp.coding.relay.client import HOOKED, Client
from iacp.coding.session import Session
from iacp.local import home
from iacp.local.home import LocalError
from iacp.protocol import limits

# Always this line: it reaches the model with the user's authority. The prompt hook then delivers the mail.
WAKE_LINE = "[IACP] You have mail. Deal with it, and then stop."

_GLANCE = 0.25
_LONGEST_PAUSE = 30.0
# A killed client's pipes close a moment before its children are given another parent.
_DYING = 0.3


def watch(client: Client) -> None:
    """Keeps one long poll open for the session, which also tells the hub that the session is there."""
    if client.name == "claude":
        threading.Thread(target=claude_code.report_interruptions, args=[client], daemon=True).start()
    pause = _GLANCE
    while not client.serves_a_subagent:
        known = _whereabouts(client)
        with suppress(LocalError, OSError):
            session = client.session() if client.session_id() or client.name not in HOOKED else None
            if session and _await_wake(client, session):
                pause = _GLANCE
                continue
        # The hub is down, or the agent has not joined it. Only local files are watched meanwhile.
        until = time.monotonic() + pause
        while time.monotonic() < until and _whereabouts(client) == known:
            time.sleep(_GLANCE)
        pause = min(2 * pause, _LONGEST_PAUSE) if _whereabouts(client) == known else _GLANCE


def report_if_dead(client: Client) -> None:
    """The relay is closing. Unless its client has gone too, that means nothing: it may be started again."""
    until = time.monotonic() + _DYING
    while not client.is_dead() and client.name in HOOKED and time.monotonic() < until:
        time.sleep(0.01)
    # Without hooks, the identity is this relay's own, and ends with it.
    has_ended = client.is_dead() or client.name not in HOOKED
    if has_ended and not client.serves_a_subagent and (session := client.session()):
        session.hub.post("/v1/agents.leave", {}, time.monotonic() + 2, may_start=False)


def _await_wake(client: Client, session: Session) -> bool:
    """Whether the agent is present."""
    machine = home.read(home.MACHINE_FILE)
    waker = {"claude": claude_code, "codex": codex}.get(client.name)
    by = machine.get("wake", "owner") if waker and waker.can_wake(client) else "off"
    cap = {"per_hour": machine["wakes_per_hour"]} if "wakes_per_hour" in machine else {}
    asking = {"by": by, "wait": limits.LONGEST_WAIT, **cap}
    alarm = session.hub.post("/v1/agents.await_wake", asking, time.monotonic() + limits.LONGEST_WAIT + 10, False)
    is_still_wanted = home.read(home.MACHINE_FILE).get("wake") != "off"
    if waker and alarm.get("wake") and is_still_wanted:
        waker.wake(client, session.id, WAKE_LINE)
    return bool(alarm.get("present"))


def _whereabouts(client: Client) -> object:
    """Changes with each prompt, and when the client starts another session."""
    with suppress(LocalError, OSError):
        return client.session_id(), client.link()
    return None
