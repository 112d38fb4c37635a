"""Reaching into a Claude Code session."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from iacp.coding.relay.client import Client
from iacp.local import quickjson
from iacp.local.home import LocalError

_GLANCE = 1.0


def can_wake(client: Client) -> bool:
    # A headless run ends with its turn, and another would only delay that.
    return "CLAUDE_CODE_MESSAGING_SOCKET" in os.environ and bool(client.link().get("attended"))


def wake(client: Client, session_id: str, line: str) -> None:
    """Through the inbox socket that a session gives to its own children."""
    frames = [
        {"type": "auth", "token": os.environ.get("CLAUDE_CODE_MESSAGING_TOKEN", "")},
        {"type": "user", "message": {"role": "user", "content": line}},
    ]
    with socket.socket(socket.AF_UNIX) as inbox:
        inbox.settimeout(5)
        inbox.connect(os.environ["CLAUDE_CODE_MESSAGING_SOCKET"])
        inbox.sendall("".join(f"{quickjson.dumps(frame)}\n" for frame in frames).encode())


def report_interruptions(client: Client) -> None:
    """Esc ends a turn without any hook, and would leave the agent `blocked` or `working`.

    The only sign is the session's status file, which is undocumented. Without it, the next prompt mends the state.
    """
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    file = Path(folder, "sessions", f"{client.pid}.json")
    # Idle on two looks running, so that a turn which is just beginning is not ended.
    seen: list[object] = [None, None]
    while True:
        time.sleep(_GLANCE)
        with suppress(LocalError, OSError, ValueError):
            status = quickjson.loads(file.read_text(encoding="utf-8")).get("status")
            look = status, client.link().get("at")
            has_settled = status == "idle" and look == seen[-1] != seen[-2]
            seen = [seen[-1], look]
            if has_settled and (session := client.session()):
                session.hub.post("/v1/hooks.report", {"moment": "abort"}, time.monotonic() + 2, may_start=False)
