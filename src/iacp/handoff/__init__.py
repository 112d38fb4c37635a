"""A kit for MCP apps whose tools and widgets say what happens next, so that the model never has to guess.

It needs no hub, and imports nothing else from IACP.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from iacp.handoff.results import (
    AgentDirections,
    Failure,
    ToolResults,
    call_tool,
    done,
    explain,
    ignored,
    wait_for_widget,
)
from iacp.handoff.views import Event, View

if TYPE_CHECKING:
    from iacp.handoff.app import App
    from iacp.handoff.conversations import Conversation
    from iacp.handoff.sqlite import SqliteStore

__all__ = [
    "AgentDirections",
    "App",
    "Conversation",
    "Event",
    "Failure",
    "SqliteStore",
    "ToolResults",
    "View",
    "call_tool",
    "done",
    "explain",
    "ignored",
    "wait_for_widget",
]

# These bring in FastMCP, which takes seconds, so they are imported when first named.
_LAZY = {"App": "app", "Conversation": "conversations", "SqliteStore": "sqlite"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
