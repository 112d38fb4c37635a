"""OpenCode's events as `plugin.js` passes them on, and how its sessions are known."""

import os

from iacp.checkout.shell.writes import patched
from iacp.coding import contract
from iacp.coding.contract import HookEvent
from iacp.local import sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.contract import Json


class Client(contract.Client):
    agent = mcp_name = "opencode"
    shares_environment = True

    def session_around(self) -> str | None:
        return os.environ.get("OPENCODE_SESSION_ID") or ("" if os.environ.get("OPENCODE_PID") else None)

    def pid(self) -> None:
        """One process runs many sessions. The plugin starts a relay for each instead."""

    def is_headless(self) -> bool:
        return runs_once(sessions.command_line(os.getppid()))

    def read(self, payload: "Json") -> HookEvent | None:
        tool, arguments, call = payload.get("tool"), payload.get("args") or {}, payload.get("callID", "")
        path, is_subagent = arguments.get("filePath"), bool(payload.get("is_subagent"))
        match payload.get("hook_event_name"):
            # Only a prompt, a tool's result and a denial can carry text to the model.
            case "session.created":
                return HookEvent("start", is_new=True, mute=True)
            case "session.compacted":
                return HookEvent("start", whole=True, mute=True)
            case "chat.message":
                return self.prompted(payload)
            case "tool.execute.before" if tool in ("write", "edit") and path:
                writes = {path: "rewrite" if tool == "write" else "edit"}
                return HookEvent("edit", call=call, writes=writes, content=arguments.get("content", ""), mute=True)
            case "tool.execute.before" if tool == "apply_patch":
                patch = arguments.get("patchText", "")
                return HookEvent("edit", call=call, writes=patched(patch), content=patch, mute=True)
            case "tool.execute.before" if tool == "bash":
                command, folder = arguments.get("command", ""), arguments.get("workdir", "")
                return HookEvent("edit", call=call, command=command, folder=folder, mute=True)
            case "tool.execute.after" if tool == "read" and path and not is_subagent:
                return HookEvent("tool", call=call, reads={path: arguments.keys() == {"filePath"}})
            case "tool.execute.after":
                return HookEvent("tool", call=call, mute=is_subagent)
            case "tool.failed":
                return HookEvent("tool", call=call, mute=True)
            case "permission.asked":
                return HookEvent("waiting", detail="waiting for permission to use a tool")
            case "question.asked":
                return HookEvent("waiting", detail="waiting for its user's answer")
            case "session.idle":
                return HookEvent("abort" if payload.get("is_broken_off") else "stop")
            case "dispose":
                return HookEvent("end")
        return None

    def answer(self, payload: "Json", proceed: bool, text: str) -> "Json":
        return {"context" if proceed else "refusal": text} if text else {}

    def tell_person(self, text: str) -> "Json":
        return {"toast": text}


def runs_once(command_line: list[str]) -> bool:
    return "run" in command_line[1:] and {"-i", "--interactive"}.isdisjoint(command_line)
