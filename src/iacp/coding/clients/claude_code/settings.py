"""Where Claude Code keeps its user-level hooks, servers and permissions."""

import os
from pathlib import Path

from iacp.coding import contract
from iacp.coding.clients.claude_code.client import EDIT_TOOLS
from iacp.coding.setup import launcher
from iacp.coding.setup.files import Json, SettingsFile, set_entry
from iacp.coding.setup.hook_groups import group, set_hooks, through_the_relay
from iacp.protocol.mcp import SERVER_NAME

_OUR_TOOLS = f"mcp__{SERVER_NAME}"
_COMMAND_EVENTS = ("SessionStart", "UserPromptSubmit", "PermissionRequest", "StopFailure", "SessionEnd")


class Settings(contract.Settings):
    title = "Claude Code"
    program = "claude"
    next_step = "restart any open session, and trust the folder if it asks."

    def folder(self) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")

    def configured(self, install: bool, approve_tools: bool) -> list[SettingsFile]:
        settings = SettingsFile(self.folder() / "settings.json")
        servers = SettingsFile(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
        with settings.editing() as content:
            set_hooks(content, _hooks() if install else {})
            allowed = content.get("permissions", {}).get("allow", [])
            if install and approve_tools and _OUR_TOOLS not in allowed:
                set_entry(content, ["permissions", "allow"], [*allowed, _OUR_TOOLS])
            elif not install and _OUR_TOOLS in allowed:
                set_entry(content, ["permissions", "allow"], [rule for rule in allowed if rule != _OUR_TOOLS] or None)
        with servers.editing() as content:
            server = {"type": "stdio", **launcher.server_for_hooks()}
            set_entry(content, ["mcpServers", SERVER_NAME], server if install else None)
        return [settings, servers]


def _hooks() -> dict[str, list[Json]]:
    def relayed(event: str, *fields: str) -> Json:
        return {**through_the_relay("claude-code", event, "agent_id", *fields), "timeout": 5}

    # Other clients run these hooks too. They drop `args`, and a bare `/bin/sh` would run the payload as a script.
    # They may append the payload as a here-document, hence the braces.
    command = {"type": "command", "command": f"{{ {launcher.shell_line('claude-code')}; }}", "timeout": 5}
    before = (f"tool_input.{name}" for name in ("file_path", "notebook_path", "command", "content"))
    after = (f"tool_input.{name}" for name in ("file_path", "offset", "limit"))
    # Our own tools too, since only this event says that a call is a subagent's.
    guarded = "|".join([*EDIT_TOOLS, "Bash", f"{_OUR_TOOLS}__.*"])
    return {
        **{event: [group(command)] for event in _COMMAND_EVENTS},
        "Stop": [group({**command, "timeout": contract.LONGEST_LINGER + 10})],
        "PreToolUse": [group(relayed("PreToolUse", "tool_name", "tool_use_id", *before), f"^({guarded})$")],
        "PostToolUse": [group(relayed("PostToolUse", "tool_name", "tool_use_id", *after))],
        "PostToolUseFailure": [group(relayed("PostToolUseFailure", "tool_use_id"))],
    }
