"""A running Cursor. It starts one relay for all its chats, and offers no way to wake one."""

from typing import Any

from iacp.coding import contract
from iacp.coding.clients.cursor import calls
from iacp.coding.clients.cursor.client import is_set_up
from iacp.local.home import LocalError


class Process(contract.Process):
    starts_relay_anywhere = True
    _hears_hooks = False

    def has_hooks(self) -> bool:
        """Its user may have added only the server, by hand."""
        return is_set_up()

    def caller(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool] | None:
        """Until a hook has announced a call, it is any MCP client. After that, no chat may act as another."""
        chats = calls.take_callers(tool, arguments)
        self._hears_hooks = self._hears_hooks or bool(chats)
        if self._hears_hooks and len(chats) != 1:
            raise LocalError("IACP cannot tell which of Cursor's chats made this call. Make it once more.")
        return (chats[0], False) if chats else None
