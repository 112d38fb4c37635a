"""IACP for Python programs: a client, the five hooks, and a resident agent. Importing it loads no server code.

The adapters are in `iacp.sdk.pydantic_ai` and `iacp.sdk.openai_agents`.
"""

from iacp.protocol.errors import IacpError, Refusal
from iacp.sdk.client import AsyncClient, Client
from iacp.sdk.decorator import coordinated
from iacp.sdk.errors import HubUnavailable, LeaseDenied, LeaseLost, Unanswered
from iacp.sdk.keeping import HeldLease
from iacp.sdk.resident.prompts import Prompt
from iacp.sdk.resident.serving import serve, serve_async

__all__ = [
    "AsyncClient",
    "Client",
    "HeldLease",
    "HubUnavailable",
    "IacpError",
    "LeaseDenied",
    "LeaseLost",
    "Prompt",
    "Refusal",
    "Unanswered",
    "coordinated",
    "serve",
    "serve_async",
]
