"""Copilot CLI's hooks, and how its sessions are known."""

import os

from iacp.checkout.shell.writes import patched
from iacp.checkout.work.records import digest
from iacp.coding import contract
from iacp.coding.contract import HookEvent
from iacp.local import names, quickjson, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.contract import Json

OUR_TOOLS = "iacp-"
_WAITS = {
    "permission_prompt": "waiting for permission to use a tool",
    "elicitation_dialog": "waiting for its user's answer",
}


class Client(contract.Client):
    agent = "copilot"
    mcp_name = "copilot-cli"

    def session_around(self) -> str | None:
        if (id := os.environ.get("COPILOT_AGENT_SESSION_ID")) is None:
            return None
        # A subagent's shell is given an id that no hook has seen.
        return id if names.was_used(self.agent, id) else sessions.session_of_an_ancestor(self.agent) or ""

    def is_headless(self) -> bool:
        return runs_once(sessions.command_line(os.getppid()))

    def locate(self, payload: "Json") -> tuple[str, str | None]:
        id = payload.get("parent_agent_id") or payload.get("session_id") or payload.get("sessionId") or ""
        # A subagent's subagent names only its own parent.
        if payload.get("parent_agent_id") and not names.was_used(self.agent, id):
            id = sessions.linked(os.getppid(), since=0).get("id", id)
        return str(id), payload.get("cwd")

    def read(self, payload: "Json") -> HookEvent | None:
        event, subagent = payload.get("hook_event_name"), payload.get("agent_id")
        if event in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
            return _of_a_tool(payload)
        match event:
            case "Notification" if payload.get("notification_type") in _WAITS:
                return HookEvent("waiting", detail=_WAITS[payload["notification_type"]])
            case _ if subagent:
                return None
            # It comes with the first prompt, and only that one's text stays in the conversation.
            case "SessionStart":
                return HookEvent("start", is_new=payload.get("source") != "resume", mute=True)
            case "UserPromptSubmit":
                return self.prompted(payload, delegates=False)
            case "PreCompact":
                return HookEvent("start", whole=True, mute=True)
            case "Stop":
                return HookEvent("stop")
            case "SessionEnd":
                return HookEvent("end")
        return None

    def answer(self, payload: "Json", proceed: bool, text: str) -> "Json":
        if proceed:
            return {"additionalContext": text} if text else {}
        if payload["hook_event_name"] == "Stop":
            return {"decision": "block", "reason": text}
        return {"permissionDecision": "deny", "permissionDecisionReason": text}

    def printed(self, output: "Json") -> str:
        """The person sees only a line of progress, which it takes out before it reads the answer."""
        answer = dict(output)
        progress = [{"type": "progress", "message": answer.pop("systemMessage")}] if "systemMessage" in answer else []
        return "\n".join(map(quickjson.dumps, [*progress, answer]))


def runs_once(command_line: list[str]) -> bool:
    return any(each.partition("=")[0] in ("-p", "--prompt") for each in command_line)


def _of_a_tool(payload: "Json") -> HookEvent | None:
    event, tool, given = payload["hook_event_name"], payload["tool_name"], payload.get("tool_input") or {}
    # `apply_patch` is given its patch as plain text.
    arguments = {"input": given} if isinstance(given, str) else given
    path, command, subagent = arguments.get("path"), arguments.get("command", ""), payload.get("agent_id")
    # Its calls have no id.
    call, mute = f"{tool} {digest(f'{subagent} {path} {command}')}", bool(subagent)
    # A subagent uses its parent's relay, which only this event tells whose call comes next.
    delegates = event == "PreToolUse" if subagent and tool.startswith(OUR_TOOLS) else None
    match event:
        case "PreToolUse" if tool == "Bash":
            return HookEvent("edit", call=call, command=command, mute=mute)
        # `str_replace_editor` is reported as `Edit`, whatever its command.
        case "PreToolUse" if tool in ("Write", "Edit") and path and command != "view":
            writes = {path: "rewrite" if "file_text" in arguments else "edit"}
            return HookEvent("edit", call=call, writes=writes, content=arguments.get("file_text", ""), mute=mute)
        case "PreToolUse" if tool == "Edit" and (patch := arguments.get("input") or arguments.get("patch")):
            return HookEvent("edit", call=call, writes=patched(patch), content=patch, mute=mute)
        case "PreToolUse":
            return HookEvent("tool", mute=True, delegates=True) if delegates else None
        case "PostToolUse" if (tool == "Read" or command == "view") and path and not subagent:
            return HookEvent("tool", call=call, reads={path: "view_range" not in arguments})
    return HookEvent("tool", call=call, mute=mute, delegates=delegates)
