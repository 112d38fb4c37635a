"""Where Claude Code keeps its user-level hooks, servers and permissions."""

import os
from pathlib import Path

from iacp.coding.dialects.claude_code import EDIT_TOOLS
from iacp.coding.setup import launcher
from iacp.coding.setup.entries import Json, set_entry, set_hooks
from iacp.coding.setup.files import JsonFile
from iacp.protocol.mcp import SERVER_NAME

TITLE = "Claude Code"
_OUR_TOOLS = f"mcp__{SERVER_NAME}"
_EVENTS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": "|".join(EDIT_TOOLS),
    "PostToolUse": None,
    "PostToolUseFailure": None,
    "PermissionRequest": None,
    "Stop": None,
    "StopFailure": None,
    "SessionEnd": None,
}


def configured(install: bool, approve_tools: bool) -> list[JsonFile]:
    """Its files with IACP put in or taken out, not yet saved."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR")
    settings = JsonFile(Path(folder or Path.home() / ".claude") / "settings.json")
    servers = JsonFile(Path(folder or Path.home()) / ".claude.json")
    with settings.editing() as content:
        set_hooks(content, {event: [_group(matcher)] for event, matcher in _EVENTS.items()} if install else {})
        allowed = content.get("permissions", {}).get("allow", [])
        if install and approve_tools and _OUR_TOOLS not in allowed:
            set_entry(content, ["permissions", "allow"], [*allowed, _OUR_TOOLS])
        elif not install and _OUR_TOOLS in allowed:
            set_entry(content, ["permissions", "allow"], [rule for rule in allowed if rule != _OUR_TOOLS] or None)
    with servers.editing() as content:
        command, *arguments = launcher.arguments("mcp")
        server = {"type": "stdio", "command": command, "args": arguments}
        set_entry(content, ["mcpServers", SERVER_NAME], server if install else None)
    return [settings, servers]


def _group(matcher: str | None) -> Json:
    # With `args`, no shell is started in between.
    command, *arguments = launcher.arguments("hook", "claude-code")
    handler = {"type": "command", "command": command, "args": arguments, "timeout": 5}
    return {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}
