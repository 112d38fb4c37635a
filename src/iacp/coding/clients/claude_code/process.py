"""Reaching into a running Claude Code."""

import os
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from iacp.coding import contract
from iacp.local import quickjson
from iacp.local.home import LocalError

_GLANCE = 1.0


class Process(contract.Process):
    def __init__(self, client: contract.Client) -> None:
        super().__init__(client)
        self._subagents_calls: deque[str] = deque(maxlen=256)

    def session_id(self) -> str | None:
        # The variable goes stale after `/clear`.
        return super().session_id() or os.environ.get("CLAUDE_CODE_SESSION_ID")

    def hear_call(self, meta: dict[str, Any]) -> bool:
        return meta.get("claudecode/toolUseId") in self._subagents_calls

    def hear_hook(self, fields: dict[str, Any], meta: dict[str, Any]) -> dict[str, Any]:
        if fields.get("agent_id") and fields.get("tool_use_id"):
            self._subagents_calls.append(fields["tool_use_id"])
        return super().hear_hook(fields, meta)

    def can_wake(self) -> bool:
        # A headless run ends with its turn, and another would only delay that.
        return "CLAUDE_CODE_MESSAGING_SOCKET" in os.environ and bool(self.link().get("attended"))

    def wake(self, session_id: str, line: str) -> None:
        """Through the inbox socket that a session gives to its own children."""
        frames = [
            {"type": "auth", "token": os.environ.get("CLAUDE_CODE_MESSAGING_TOKEN", "")},
            {"type": "user", "message": {"role": "user", "content": line}},
        ]
        with socket.socket(socket.AF_UNIX) as inbox:
            inbox.settimeout(5)
            inbox.connect(os.environ["CLAUDE_CODE_MESSAGING_SOCKET"])
            inbox.sendall("".join(f"{quickjson.dumps(frame)}\n" for frame in frames).encode())

    def interruptions(self) -> Iterator[None]:
        """Esc ends a turn without any hook, and would leave the agent `blocked` or `working`.

        The only sign is the session's status file, which is undocumented. Without it, the next prompt mends the state.
        """
        folder = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
        file = Path(folder, "sessions", f"{self.pid}.json")
        # Idle on two looks running, so that a turn which is just beginning is not ended.
        seen: list[object] = [None, None]
        while True:
            time.sleep(_GLANCE)
            with suppress(LocalError, OSError, ValueError):
                status = quickjson.loads(file.read_text(encoding="utf-8")).get("status")
                look = status, self.link().get("at")
                has_settled = status == "idle" and look == seen[-1] != seen[-2]
                seen = [seen[-1], look]
                if has_settled:
                    yield
