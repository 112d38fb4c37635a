"""Where Cursor keeps its user-level hooks and servers."""

import shlex
from pathlib import Path

from iacp.coding import contract
from iacp.coding.clients.cursor.client import HOOKS_FILE, WAYS
from iacp.coding.setup import launcher
from iacp.coding.setup.files import Json, SettingsFile, set_entry
from iacp.coding.setup.hook_groups import set_hooks
from iacp.protocol.mcp import SERVER_NAME

_EVENTS = ("sessionStart", "beforeSubmitPrompt", "beforeMCPExecution", "postToolUse", "postToolUseFailure")


class Settings(contract.Settings):
    title = "Cursor"
    program = "cursor-agent"
    next_step = "restart it, and allow the `iacp` server and its tools when it asks."

    def folder(self) -> Path:
        return Path(HOOKS_FILE).expanduser().parent

    def configured(self, install: bool, approve_tools: bool) -> list[SettingsFile]:
        """The tools are not approved: a list of them in its files would replace the one that its user keeps in it."""
        hooks = SettingsFile(Path(HOOKS_FILE).expanduser(), allows_comments=True, may_be_empty=False)
        servers = SettingsFile(self.folder() / "mcp.json", allows_comments=True, may_be_empty=False)
        with hooks.editing() as content:
            if install:
                content.setdefault("version", 1)
            set_hooks(content, _hooks() if install else {})
        # Only now is it known whether the user's file had `hooks`, if only empty.
        with hooks.editing() as content:
            if hooks.has_changed and content.keys() == {"version"}:
                content.clear()
        with servers.editing() as content:
            server = {**content.get("mcpServers", {}).get(SERVER_NAME, {}), "type": "stdio", **launcher.server()}
            set_entry(content, ["mcpServers", SERVER_NAME], server if install else None)
        return [hooks, servers]


def _hooks() -> dict[str, list[Json]]:
    # One simple command, since it runs in the user's own shell, which may be given the payload as a here-document.
    handler = {"command": shlex.join(["/bin/sh", "-c", launcher.shell_line("cursor")]), "timeout": 5}
    return {
        **{event: [handler] for event in (*_EVENTS, "preCompact", "sessionEnd")},
        "preToolUse": [{**handler, "matcher": f"^({'|'.join([*WAYS, 'Shell'])})$"}],
        # By default it skips this hook after five follow-ups, and the agent would never be seen to stop.
        "stop": [{**handler, "timeout": 30, "loop_limit": None}],
    }
