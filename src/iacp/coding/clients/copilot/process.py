"""Reaching into a running Copilot CLI. It starts a relay for each session."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from iacp.coding import contract
from iacp.coding.clients.copilot.client import runs_once
from iacp.local import home, sessions

_GLANCE = 1.0
_BREAKS = (b'{"type":"abort"', b'{"type":"session.error"')
_TURN = b'{"type":"user.message"'


def settings_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


class Process(contract.Process):
    def session_id(self) -> str | None:
        return os.environ.get("COPILOT_AGENT_SESSION_ID") or super().session_id()

    def can_wake(self) -> bool:
        return os.path.exists(self._socket()) and not runs_once(sessions.command_line(self.pid))

    def wake(self, session_id: str, line: str) -> None:
        """Through `extension.mjs`, which runs only with the client's experimental features on."""
        with socket.socket(socket.AF_UNIX) as extension:
            extension.settimeout(5)
            extension.connect(self._socket())
            extension.sendall(line.encode())

    def interruptions(self) -> Iterator[None]:
        """Esc, or an error of the model's, ends a turn without any hook. The only sign is in the session's log."""
        log = settings_folder() / f"session-state/{self.session_id()}/events.jsonl"
        before = None
        while True:
            with suppress(OSError):
                now = log.stat()
                if before and _broke_off(log, before, now):
                    yield
                before = now
            time.sleep(_GLANCE)

    def _socket(self) -> str:
        return home.path(f"{sessions.link_file(self.pid)}.{(self.session_id() or '')[:8]}")


def _broke_off(log: Path, before: os.stat_result, now: os.stat_result) -> bool:
    # Before the model has answered, Esc takes the prompt back, and the log is written anew without it.
    if now.st_ino != before.st_ino:
        return True
    with log.open("rb") as file:
        file.seek(before.st_size)
        lines = file.read(now.st_size - before.st_size).splitlines()
    # Not a subagent's break, nor one that the next prompt has already followed.
    marks = [line for line in lines if line.startswith((*_BREAKS, _TURN)) and b'"agentId"' not in line]
    return bool(marks) and marks[-1].startswith(_BREAKS)
