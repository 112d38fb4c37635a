"""Cursor's hooks, and how its chats are known."""

import os

from iacp.coding import contract
from iacp.coding.contract import HookEvent
from iacp.coding.session import may_be_on
from iacp.local import quickjson
from iacp.local.home import LocalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.contract import Json

HOOKS_FILE = "~/.cursor/hooks.json"
# Every edit reaches the hooks as a write of the whole file.
WAYS = {"Write": "rewrite", "Delete": "discard"}


class Client(contract.Client):
    agent = "cursor"
    mcp_name = "Cursor", "cursor-vscode"
    shares_environment = True

    def session_around(self) -> str | None:
        return os.environ.get("CURSOR_CONVERSATION_ID", "") if os.environ.get("CURSOR_AGENT") else None

    def pid(self) -> None:
        """One relay serves all its chats. A hook announces each call to it instead."""

    def as_guest(self, payload: "Json") -> "Client | None":
        return _Guest() if "cursor_version" in payload else None

    def locate(self, payload: "Json") -> tuple[str, str | None]:
        roots = payload.get("workspace_roots") or [None]
        root = next(filter(may_be_on, roots), roots[0]) if len(roots) > 1 else roots[0]
        return str(payload.get("conversation_id") or ""), root

    def read(self, payload: "Json") -> HookEvent | None:
        event, tool, arguments = (
            payload.get("hook_event_name"),
            payload.get("tool_name"),
            payload.get("tool_input") or {},
        )
        call = payload.get("tool_use_id", "")
        match event:
            # It does not wait for this hook, so its text may never reach the model.
            case "sessionStart":
                return HookEvent("start", is_new=True, mute=True)
            case "preCompact":
                return HookEvent("start", whole=True, mute=True)
            case "beforeSubmitPrompt":
                return self.prompted(payload)
            case "preToolUse" if tool in WAYS:
                writes = {arguments["file_path"]: WAYS[tool]}
                return HookEvent("edit", call=call, writes=writes, content=arguments.get("content", ""))
            case "preToolUse" if tool == "Shell":
                folder = payload.get("cwd") or ""
                return HookEvent("edit", call=call, command=arguments["command"], folder=folder)
            case "beforeMCPExecution" if "iacp-entry" in payload.get("command", ""):
                from iacp.coding.clients.cursor import calls

                calls.announce(payload["conversation_id"], payload["tool_name"], quickjson.loads(payload["tool_input"]))
            case "postToolUse" if tool == "Read":
                return HookEvent("tool", call=call, reads={arguments["file_path"]: True})
            case "postToolUse" | "postToolUseFailure":
                return HookEvent("tool", call=call, mute=bool(payload.get("is_interrupt")))
            case "stop":
                return HookEvent("stop" if payload.get("status") == "completed" else "abort")
            case "sessionEnd":
                return HookEvent("end")
        return None

    def answer(self, payload: "Json", proceed: bool, text: str) -> "Json":
        if proceed:
            return {"additional_context": text} if text else {}
        if payload["hook_event_name"] == "stop":
            return {"followup_message": text}
        # Its docs say that the model gets `agent_message`. Its code gives it `user_message`.
        return {"permission": "deny", "agent_message": text, "user_message": text}

    def printed(self, output: "Json") -> str:
        """A hook cannot reach the person without stopping the work, so the model is asked to."""
        answer = dict(output)
        if told := answer.pop("systemMessage", ""):
            texts = answer.get("additional_context"), f"[IACP] Tell your user this:\n{told}"
            answer["additional_context"] = "\n".join(filter(None, texts))
        return quickjson.dumps(answer)


class _Guest(Client):
    """In another client's hooks, of which it runs too few to be guarded. Only its own hooks handle its events."""

    def read(self, payload: "Json") -> None:
        is_prompt = payload.get("hook_event_name") == "beforeSubmitPrompt"
        if is_prompt and may_be_on(self.locate(payload)[1] or "/") and not is_set_up():
            raise LocalError("Cursor has not been set up: run `iacp setup` in this repository.")


def is_set_up() -> bool:
    try:
        with open(os.path.expanduser(HOOKS_FILE), "rb") as file:
            return b"iacp-entry" in file.read()
    except OSError:
        return False
