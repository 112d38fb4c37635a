"""Reaching into a running Codex. It starts a relay for each session and subagent, and says which only in calls."""

import os
import subprocess
from contextlib import suppress
from typing import Any

from iacp.coding import contract
from iacp.coding.clients.codex.client import runs_once
from iacp.local import sessions


class Process(contract.Process):
    _session_id: str | None = None

    def session_id(self) -> str | None:
        return self._session_id

    def hear_call(self, meta: dict[str, Any]) -> bool:
        if meta.get("sessionId") and meta.get("threadId"):
            self._session_id = meta["sessionId"]
            self.serves_a_subagent = meta["threadId"] != meta["sessionId"]
        return self.serves_a_subagent

    def hear_hook(self, fields: dict[str, Any], meta: dict[str, Any]) -> dict[str, Any]:
        is_subagents = self.hear_call({**meta, "sessionId": fields.get("session_id")})
        if fields.get("hook_event_name") == "Stop" and os.path.isdir(fields.get("cwd") or "."):
            fields = {**fields, "hook_event_name": None}  # The command hook answers this one.
        return {**super().hear_hook(fields, meta), "agent_id": meta.get("threadId") if is_subagents else None}

    def can_wake(self) -> bool:
        # A headless run ends with its turn, and a queued message would only wait for its next resumption.
        return bool(started := sessions.command_line(self.pid)) and not runs_once(started)

    def wake(self, session_id: str, line: str) -> None:
        """With the very program that runs the session, which need not be on this process's PATH."""
        if started := sessions.command_line(self.pid):
            command = [started[0], "queue", "--thread", session_id, "--message", line]
            with suppress(subprocess.TimeoutExpired):
                subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
