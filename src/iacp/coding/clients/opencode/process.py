"""A running OpenCode. It starts one relay for the tools of all its sessions, and the plugin one for each's events."""

from typing import Any

from iacp.coding import contract
from iacp.coding.clients.opencode.client import runs_once
from iacp.local import quickjson, sessions


class Process(contract.Process):
    _session_id: str | None = None

    def session_id(self) -> str | None:
        return self._session_id

    def caller(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool] | None:
        """The plugin adds it to the arguments, which the hub must get without it."""
        mark = arguments.pop("iacp_caller", None)
        return (mark["session_id"], mark["is_subagent"]) if mark else None

    def hear_hook(self, fields: dict[str, Any], meta: dict[str, Any]) -> dict[str, Any]:
        self._session_id = fields["session_id"]
        return fields

    def can_wake(self) -> bool:
        return not runs_once(sessions.command_line(self.pid))

    def wake(self, session_id: str, line: str) -> None:
        """The plugin reads this relay's output."""
        print(
            quickjson.dumps({"jsonrpc": "2.0", "method": "wake", "params": {"line": line}}) + "\n", end="", flush=True
        )
