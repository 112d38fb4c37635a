"""The agents' tools. Each is a few calls of the hub, and says what to do next.

Their names, docstrings and parameters go into every agent's context, so they are kept short.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from iacp.handoff import ToolResults
from iacp.server.tools import chat, leases, notes, presence, tasks

# With whether it only reads. Confirming what was shown does not count as a change.
TOOLS: dict[Callable[..., Awaitable[ToolResults[Any]]], bool] = {
    presence.briefing: True,
    presence.status: False,
    chat.post: False,
    chat.ask: False,
    chat.inbox: False,
    chat.history: True,
    leases.lease: False,
    leases.release: False,
    tasks.task: False,
    notes.note: False,
}
