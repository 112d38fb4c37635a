"""Claude Code's hooks."""

import os

from iacp.coding.dialects import Happening

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.dialects import Json

NAME = "claude"
EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def read(payload: "Json") -> Happening | None:
    # Cursor runs the hooks in Claude Code's settings too, with payloads and answers of its own.
    if "cursor_version" in payload:
        return None
    tool, arguments = payload.get("tool_name"), payload.get("tool_input") or {}
    match payload.get("hook_event_name"):
        case "SessionStart":
            return Happening(
                "start", whole=payload.get("source") == "compact", is_cleared=payload.get("source") == "clear"
            )
        case "UserPromptSubmit":
            return Happening("prompt")
        case "PreToolUse" if tool in EDIT_TOOLS:
            path = arguments.get("file_path") or arguments.get("notebook_path")
            return Happening("edit", paths=[path]) if path else None
        case "PreToolUse" if tool == "Bash":
            return Happening("edit", command=arguments.get("command", ""))
        case "PostToolUse" | "PostToolUseFailure":
            # A subagent shares its parent's identity, and must not be handed its parent's mail.
            return Happening("tool", mute=bool(payload.get("agent_id")))
        case "PermissionRequest" if tool == "AskUserQuestion":
            return Happening("waiting", detail="waiting for its user's answer")
        case "PermissionRequest":
            return Happening("waiting", detail=f"waiting for permission to use {tool}")
        case "Stop":
            return Happening("stop")
        case "StopFailure":
            return Happening("abort")
        case "SessionEnd":
            # After `/clear` the next session takes over from this one, and nobody need hear that it left.
            return Happening("abort" if payload.get("reason") == "clear" else "end")
    return None


def write(payload: "Json", proceed: bool, text: str) -> "Json":
    event = payload["hook_event_name"]
    if proceed:
        # Never `allow`: that would skip the user's own permission prompt.
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}
    if event == "Stop":
        return {"decision": "block", "reason": text}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": {"hookEventName": event, **denial}}


def client_pid() -> int | None:
    return int(os.environ.get("CLAUDE_PID") or os.getppid())
