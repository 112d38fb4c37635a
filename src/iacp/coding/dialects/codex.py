"""Codex's hooks. It fails a hook whose output has any key that it does not expect, and the edit goes ahead."""

from iacp.coding.dialects import Happening, claude_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.dialects import Json

NAME = "codex"
_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def read(payload: "Json") -> Happening | None:
    tool, command = payload.get("tool_name"), (payload.get("tool_input") or {}).get("command", "")
    is_subagent = bool(payload.get("agent_id"))
    match payload.get("hook_event_name"):
        case "SessionStart" | "UserPromptSubmit" | "PostToolUse" if is_subagent:
            return Happening("tool", mute=True)
        case "SessionStart":
            return Happening("start", whole=payload.get("source") == "compact")
        case "UserPromptSubmit":
            return Happening("prompt")
        case "PreToolUse" if tool == "apply_patch":
            return Happening("edit", paths=_patched(command))
        case "PreToolUse" if tool == "Bash":
            return Happening("edit", command=command)
        case "PostToolUse":
            return Happening("tool")
        case "PermissionRequest":
            return Happening("waiting", detail=f"waiting for permission to use {tool}")
        case "Stop" if not is_subagent:
            return Happening("stop")
        case "Interrupt" if not is_subagent:
            return Happening("abort")
        case "SessionEnd" if not is_subagent:
            return Happening("end")
    return None


def write(payload: "Json", proceed: bool, text: str) -> "Json":
    return claude_code.write(payload, proceed, text)


def client_pid() -> int | None:
    # One daemon runs the hooks of every terminal. The relay is told the session with each call instead.
    return None


def _patched(patch: str) -> list[str]:
    return [
        line.removeprefix(heading).strip()
        for line in patch.split("\n")
        for heading in _PATCH_HEADINGS
        if line.startswith(heading)
    ]
