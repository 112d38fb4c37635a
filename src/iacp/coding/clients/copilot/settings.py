"""Where Copilot CLI keeps its user-level hooks, servers and extensions."""

import json
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from iacp.coding import contract
from iacp.coding.clients.copilot.client import OUR_TOOLS
from iacp.coding.clients.copilot.process import settings_folder
from iacp.coding.setup import launcher
from iacp.coding.setup.files import File, Json, OwnFile, SettingsFile, set_entry
from iacp.local import home
from iacp.local.home import LocalError
from iacp.protocol.mcp import SERVER_NAME

_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "PreCompact", "SessionEnd")
_APPROVAL = '{"permissionDecision":"allow"}'


class Settings(contract.Settings):
    title = "Copilot CLI"
    program = "copilot"
    next_step = "restart any open session, and trust the folder. It is woken for mail only after `/experimental on`."

    def folder(self) -> Path:
        return settings_folder()

    def configured(self, install: bool, approve_tools: bool) -> list[File]:
        hooks_path = self.folder() / f"hooks/{SERVER_NAME}.json"
        is_approved = approve_tools or json.dumps(_APPROVAL) in (OwnFile.present(hooks_path) or "")
        hooks = json.dumps({"version": 1, "hooks": _hooks(is_approved)}, indent=2) + "\n"
        extension = launcher.javascript(Path(__file__).with_name("extension.mjs"), SOCKETS=home.path("sessions"))
        servers = SettingsFile(self.folder() / "mcp-config.json", allows_comments=True, may_be_empty=False)
        with servers.editing() as content:
            present = content.get("mcpServers", {}).get(SERVER_NAME, {})
            server = {"type": "local", "tools": ["*"], **present, **launcher.server(), "timeout": 330_000}
            set_entry(content, ["mcpServers", SERVER_NAME], server if install else None)
        return [
            servers,
            OwnFile(hooks_path, hooks if install else None),
            OwnFile(self.folder() / f"extensions/{SERVER_NAME}/extension.mjs", extension if install else None),
        ]

    def diagnose(self) -> Iterator[tuple[str, str]]:
        try:
            own = SettingsFile(self.folder() / "settings.json", allows_comments=True)
        except LocalError as error:
            yield "Its own settings cannot be read.", str(error)
            return
        if own.content.get("disableAllHooks"):
            yield "All its hooks are turned off.", f"Take `disableAllHooks` out of {own.path}."
        if not own.content.get("experimental"):
            yield "It is not woken for mail, until you type `/experimental on` in it.", ""


def _hooks(is_approved: bool) -> dict[str, list[Json]]:
    # Not with `exec`, where a line of progress spoils the answer. And not for an editor that reads this folder too.
    handler = {"type": "command", "bash": f'[ "$COPILOT_CLI" ] && {launcher.shell_line("copilot")}', "timeoutSec": 5}
    # By name, since a pattern would also fit the tools of a server called `iacp-other`.
    listed = json.loads(files("iacp.coding.relay").joinpath("tools.json").read_bytes())["tools"]
    ours = "|".join(OUR_TOOLS + tool["name"] for tool in listed)
    # It has no user-level list of approved tools.
    approval = {"type": "command", "exec": "echo", "args": [_APPROVAL], "matcher": ours}
    return {
        **{event: [handler] for event in _EVENTS},
        "PreToolUse": [{**handler, "matcher": f"Bash|Write|Edit|{ours}"}, *[approval] * is_approved],
        "Notification": [{**handler, "matcher": "permission_prompt|elicitation_dialog"}],
        "Stop": [{**handler, "timeoutSec": contract.LONGEST_LINGER + 10}],
    }
