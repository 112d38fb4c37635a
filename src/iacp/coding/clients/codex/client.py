"""Codex's hooks. It fails a hook whose output has any key that it does not expect, and the edit goes ahead."""

import os

from iacp.checkout.shell.writes import patched
from iacp.coding import contract
from iacp.coding.contract import HookEvent
from iacp.local import sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.contract import Json


class Client(contract.Client):
    agent = mcp_name = "codex"
    shares_environment = True

    def session_around(self) -> str | None:
        return os.environ.get("CODEX_SESSION_ID") or ("" if os.environ.get("CODEX_THREAD_ID") else None)

    def pid(self) -> None:
        """One daemon runs the hooks of every terminal. The relay is told the session with each call instead."""

    def is_headless(self) -> bool:
        return runs_once(sessions.command_line(os.getppid()))

    def read(self, payload: "Json") -> HookEvent | None:
        tool, command = payload.get("tool_name"), (payload.get("tool_input") or {}).get("command", "")
        call, is_subagent = payload.get("tool_use_id") or tool or "", bool(payload.get("agent_id"))
        match payload.get("hook_event_name"):
            case "SessionStart" | "UserPromptSubmit" | "PostToolUse" if is_subagent:
                return HookEvent("tool", call=call, mute=True)
            case "SessionStart":
                return self.starting(payload, whole=payload.get("source") == "compact")
            case "UserPromptSubmit":
                return HookEvent("prompt")
            case "PreToolUse" if tool == "apply_patch":
                return HookEvent("edit", call=call, writes=patched(command), content=command)
            case "PreToolUse" if tool == "Bash":
                return HookEvent("edit", call=call, command=command)
            case "PostToolUse":
                return HookEvent("tool", call=call)
            case "PermissionRequest":
                return HookEvent("waiting", detail=f"waiting for permission to use {tool}")
            case "Stop" if not is_subagent:
                return HookEvent("stop")
            case "Interrupt" if not is_subagent:
                return HookEvent("abort")
            case "SessionEnd" if not is_subagent:
                return HookEvent("end")
        return None


def runs_once(command_line: list[str]) -> bool:
    return bool({"exec", "e"} & set(command_line[1:]))
