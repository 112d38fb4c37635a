"""Gemini CLI's hooks, and how its sessions are known."""

import os

from iacp.checkout.work.records import digest
from iacp.coding import contract
from iacp.coding.contract import HookEvent
from iacp.local import sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.contract import Json

EDIT_TOOLS = ("replace", "write_file")
SHELL_TOOL = "run_shell_command"
SUBAGENT_TOOL = "invoke_agent"


class Client(contract.Client):
    agent = "gemini"
    mcp_name = "gemini-cli"

    def session_around(self) -> str | None:
        return (sessions.session_of_an_ancestor(self.agent) or "") if os.environ.get("GEMINI_CLI") else None

    def is_headless(self) -> bool:
        return any(each.partition("=")[0] in ("-p", "--prompt") for each in sessions.command_line(os.getppid()))

    def refuse(self, event: str, text: str) -> "Json":
        return {"decision": "block" if event == "AfterAgent" else "deny", "reason": text}

    def read(self, payload: "Json") -> HookEvent | None:
        tool, arguments = payload.get("tool_name"), payload.get("tool_input") or {}
        # Its calls have no id, and it takes a path that starts with `@` for one without.
        call, path = (
            f"{tool} {digest(str(arguments.get('command')))}",
            str(arguments.get("file_path", "")).removeprefix("@"),
        )
        match payload.get("hook_event_name"):
            # Context given at a session's start, or before a tool, may never reach the model.
            case "SessionStart":
                return self.starting(payload, mute=True, is_cleared=payload.get("source") == "clear")
            case "BeforeTool" if tool in EDIT_TOOLS and path:
                writes = {path: "rewrite" if tool == "write_file" else "edit"}
                return HookEvent("edit", call=call, writes=writes, content=arguments.get("content", ""), mute=True)
            case "BeforeTool" if tool == SHELL_TOOL:
                command, folder = arguments.get("command", ""), arguments.get("dir_path", "")
                return HookEvent("edit", call=call, command=command, folder=folder, mute=True, skips_git_hooks=True)
            case "BeforeTool" if tool == SUBAGENT_TOOL:
                return HookEvent("tool", mute=True, delegates=True)
            case "AfterTool" if tool == "read_file" and path:
                return HookEvent("tool", call=call, reads={path: arguments.keys() == {"file_path"}})
            case "AfterTool":
                return HookEvent("tool", call=call, delegates=False if tool == SUBAGENT_TOOL else None)
            case "BeforeAgent":
                return self.prompted(payload, delegates=False)
            case "Notification" if payload.get("notification_type") == "ToolPermission":
                return HookEvent("waiting", detail="waiting for permission to use a tool")
            # `auto` fires before every request to the model, so only this is known to be a compaction.
            case "PreCompress" if payload.get("trigger") == "manual":
                return HookEvent("start", whole=True, mute=True)
            case "AfterAgent":
                return HookEvent("stop")
            case "SessionEnd":
                return HookEvent("abort" if payload.get("reason") == "clear" else "end")
        return None
