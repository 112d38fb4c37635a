"""Gemini CLI's hooks."""

import os

from iacp.coding.dialects import Happening

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.dialects import Json

NAME = "gemini"
EDIT_TOOLS = ("replace", "write_file")
SHELL_TOOL = "run_shell_command"
SUBAGENT_TOOL = "invoke_agent"


def read(payload: "Json") -> Happening | None:
    tool, arguments = payload.get("tool_name"), payload.get("tool_input") or {}
    match payload.get("hook_event_name"):
        # Context given at a session's start, or before a tool, may never reach the model.
        case "SessionStart":
            return Happening("start", mute=True, is_cleared=payload.get("source") == "clear")
        case "BeforeTool" if tool in EDIT_TOOLS and arguments.get("file_path"):
            return Happening("edit", paths=[arguments["file_path"]], mute=True)
        case "BeforeTool" if tool == SHELL_TOOL:
            command, folder = arguments.get("command", ""), arguments.get("dir_path", "")
            return Happening("edit", command=command, folder=folder, mute=True, skips_git_hooks=True)
        case "BeforeTool" if tool == SUBAGENT_TOOL:
            return Happening("tool", mute=True, delegates=True)
        case "AfterTool":
            return Happening("tool", delegates=False if tool == SUBAGENT_TOOL else None)
        case "BeforeAgent":
            # A held stop comes back as a prompt, and is no new turn.
            return Happening("tool" if payload.get("prompt", "").startswith("[IACP]") else "prompt", delegates=False)
        case "Notification" if payload.get("notification_type") == "ToolPermission":
            return Happening("waiting", detail="waiting for permission to use a tool")
        # `auto` fires before every request to the model, so only this is known to be a compaction.
        case "PreCompress" if payload.get("trigger") == "manual":
            return Happening("start", whole=True, mute=True)
        case "AfterAgent":
            return Happening("stop")
        case "SessionEnd":
            return Happening("abort" if payload.get("reason") == "clear" else "end")
    return None


def write(payload: "Json", proceed: bool, text: str) -> "Json":
    event = payload["hook_event_name"]
    if not proceed:
        return {"decision": "block" if event == "AfterAgent" else "deny", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}


def client_pid() -> int | None:
    return os.getppid()
