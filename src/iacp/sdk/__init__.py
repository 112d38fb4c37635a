"""IACP for Python programs: a client, the five hooks, and a resident agent. Importing it loads no server code.

The adapters are in `iacp.sdk.pydantic_ai` and `iacp.sdk.openai_agents`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.records import Agent, Event, Item, Lease, Message, Note, Task
from iacp.sdk.client import AsyncClient, Client
from iacp.sdk.errors import HubUnavailable, LeaseDenied, LeaseLost, Unanswered
from iacp.sdk.renewal import HeldLease
from iacp.sdk.resident.prompts import Prompt
from iacp.sdk.turns import coordinated

if TYPE_CHECKING:
    from iacp.sdk.resident.runner import serve, serve_async
else:

    def __getattr__(name: str) -> object:
        """The resident agent brings in asyncio, which a short command should not wait for."""
        if name in ("serve", "serve_async"):
            return getattr(import_module("iacp.sdk.resident.runner"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Agent",
    "AsyncClient",
    "Client",
    "Event",
    "HeldLease",
    "HubUnavailable",
    "IacpError",
    "Item",
    "Lease",
    "LeaseDenied",
    "LeaseLost",
    "Message",
    "Note",
    "Prompt",
    "Refusal",
    "Task",
    "Unanswered",
    "coordinated",
    "serve",
    "serve_async",
]
