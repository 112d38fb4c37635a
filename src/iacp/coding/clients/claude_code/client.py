"""Claude Code's hooks, and how its sessions are known."""

import os

from iacp.coding import contract
from iacp.coding.contract import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.contract import Json

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


class Client(contract.Client):
    agent = "claude"
    mcp_name = "claude-code"
    feeds_status_line = True

    def session_around(self) -> str | None:
        return os.environ.get("CLAUDE_CODE_SESSION_ID") or ("" if os.environ.get("CLAUDECODE") else None)

    def pid(self) -> int:
        return int(os.environ.get("CLAUDE_PID") or os.getppid())

    def is_attended(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"

    def is_headless(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"

    def read(self, payload: "Json") -> HookEvent | None:
        tool, arguments = payload.get("tool_name"), payload.get("tool_input") or {}
        call = payload.get("tool_use_id") or tool or ""
        path = arguments.get("file_path") or arguments.get("notebook_path")
        match payload.get("hook_event_name"):
            case "SessionStart":
                return self.starting(
                    payload, whole=payload.get("source") == "compact", is_cleared=payload.get("source") == "clear"
                )
            case "UserPromptSubmit":
                return HookEvent("prompt")
            case "PreToolUse" if tool in EDIT_TOOLS:
                writes = {path: "rewrite" if tool == "Write" else "edit"}
                return (
                    HookEvent("edit", call=call, writes=writes, content=arguments.get("content", "")) if path else None
                )
            case "PreToolUse" if tool == "Bash":
                return HookEvent("edit", call=call, command=arguments.get("command", ""))
            case "PostToolUse" if tool == "Read" and path and not payload.get("agent_id"):
                is_whole = not (arguments.get("offset") or arguments.get("limit"))
                return HookEvent("tool", call=call, reads={path: is_whole})
            case "PostToolUse" | "PostToolUseFailure":
                # A subagent shares its parent's identity, and must not be handed its parent's mail.
                return HookEvent("tool", call=call, mute=bool(payload.get("agent_id")))
            case "PermissionRequest" if tool == "AskUserQuestion":
                return HookEvent("waiting", detail="waiting for its user's answer")
            case "PermissionRequest":
                return HookEvent("waiting", detail=f"waiting for permission to use {tool}")
            case "Stop":
                return HookEvent("stop")
            case "StopFailure":
                return HookEvent("abort")
            case "SessionEnd":
                # After `/clear` the next session takes over from this one, and nobody need hear that it left.
                return HookEvent("abort" if payload.get("reason") == "clear" else "end")
        return None
