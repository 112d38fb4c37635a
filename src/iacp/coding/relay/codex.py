"""Reaching into a Codex session."""

import subprocess
from contextlib import suppress

from iacp.coding.relay.client import Client


def can_wake(client: Client) -> bool:
    # A headless run ends with its turn, and a queued message would only wait for its next resumption.
    return (started := _command_line(client)) is not None and not {"exec", "e"} & set(started[1:])


def wake(client: Client, session_id: str, line: str) -> None:
    """With the very program that runs the session, which need not be on this process's PATH."""
    if started := _command_line(client):
        command = [started[0], "queue", "--thread", session_id, "--message", line]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)


def _command_line(client: Client) -> list[str] | None:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(client.pid)
        return [process.exe(), *process.cmdline()[1:]]
    return None
