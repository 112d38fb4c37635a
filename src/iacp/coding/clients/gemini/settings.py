"""Where Gemini CLI keeps its user-level hooks and servers."""

import os
from pathlib import Path

from iacp.coding import contract
from iacp.coding.clients.gemini.client import EDIT_TOOLS, SHELL_TOOL, SUBAGENT_TOOL
from iacp.coding.setup import launcher
from iacp.coding.setup.files import Json, SettingsFile, set_entry
from iacp.coding.setup.hook_groups import group, set_hooks
from iacp.protocol.mcp import SERVER_NAME

_MATCHERS = {
    "BeforeTool": f"^({'|'.join([*EDIT_TOOLS, SHELL_TOOL, SUBAGENT_TOOL])})$",
    "PreCompress": "manual",
    **dict.fromkeys(["SessionStart", "BeforeAgent", "AfterTool", "Notification", "SessionEnd"]),
}
# Gemini strips a variable that looks like a secret unless it is named. One that is not set then arrives empty, so
# `https_proxy` cannot be here: an empty one turns `HTTPS_PROXY` off.
_FORWARDED = ["IACP_TOKEN", "HTTPS_PROXY", "ALL_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"]


class Settings(contract.Settings):
    title = "Gemini CLI"
    program = "gemini"
    next_step = "start `gemini` here and trust the folder; a worktree outside it needs its own trust."

    def folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"

    def configured(self, install: bool, approve_tools: bool) -> list[SettingsFile]:
        settings = SettingsFile(self.folder() / "settings.json", allows_comments=True)
        handler: Json = {
            "name": SERVER_NAME,
            "type": "command",
            "command": launcher.shell_line("gemini"),
            "timeout": 5000,
        }
        hooks = {event: [group(handler, matcher)] for event, matcher in _MATCHERS.items()}
        hooks["AfterAgent"] = [group({**handler, "timeout": 1000 * (contract.LONGEST_LINGER + 10)})]
        with settings.editing() as content:
            set_hooks(content, hooks if install else {})
            server = {**launcher.server(), "env": {name: f"${{{name}:-}}" for name in _FORWARDED}}
            present = content.get("mcpServers", {}).get(SERVER_NAME, {})
            server = {**present, **server, **({"trust": True} if approve_tools else {})}
            set_entry(content, ["mcpServers", SERVER_NAME], server if install else None)
        return [settings]
