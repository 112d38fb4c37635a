"""Where Codex keeps its user-level hooks and servers, and whether it trusts those hooks."""

import json
import os
import subprocess
import threading
from pathlib import Path

from iacp.coding.setup import launcher
from iacp.coding.setup.entries import Json, group, set_entry, set_hooks
from iacp.coding.setup.files import SettingsFile
from iacp.local.home import LocalError
from iacp.protocol.mcp import SERVER_NAME

TITLE = "Codex"
PROGRAM = "codex"
NEXT_STEP = "start `codex` here, trust the folder, and accept the hooks when it asks you to review them."

# Codex gives a server almost nothing of its environment unless told to.
_FORWARDED = ["CODEX_HOME", "XDG_RUNTIME_DIR", "IACP_URL", "IACP_TOKEN", "IACP_AGENT", "IACP_OFF"]


def folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def configured(install: bool, approve_tools: bool) -> list[SettingsFile]:
    hooks, config = SettingsFile(folder() / "hooks.json"), SettingsFile(folder() / "config.toml")
    with hooks.editing() as content:
        set_hooks(content, _hooks() if install else {})
    with config.editing() as content:
        server = {**launcher.server(), "env_vars": _FORWARDED, "tool_timeout_sec": 330}
        present = content.get("mcp_servers", {}).get(SERVER_NAME, {})
        server = {**present, **server, **({"default_tools_approval_mode": "approve"} if approve_tools else {})}
        set_entry(content, ["mcp_servers", SERVER_NAME], server if install else None)
    return [hooks, config]


def untrusted_hooks(program: str, cwd: str) -> list[str]:
    """The events whose hook of ours Codex would skip, as Codex itself reports it."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "iacp", "version": "0"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [cwd]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "app-server"], text=True, **pipes) as server:  # type: ignore[call-overload]
        watchdog = threading.Timer(20, server.terminate)
        watchdog.start()
        try:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            reply = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
            listed = [hook for entry in reply["result"]["data"] for hook in entry["hooks"]]
        except (StopIteration, KeyError, ValueError, OSError):
            raise LocalError("`codex app-server` did not list its hooks.") from None
        finally:
            watchdog.cancel()
            server.terminate()
    trusted = {
        hook["eventName"].lower()
        for hook in listed
        if launcher.is_ours(hook) and hook.get("enabled", True) and hook["trustStatus"] in ("trusted", "managed")
    }
    return [event for event in _hooks() if event.lower() not in trusted]


def _hooks() -> dict[str, list[Json]]:
    """Codex wants a hook reviewed again if one byte of it changes, so nothing here depends on IACP's version."""

    def relayed(event: str, *fields: str) -> Json:
        return {**launcher.through_the_relay("codex", event, *fields), "timeout": 5}

    command = {"type": "command", "command": launcher.shell_line("codex"), "timeout": 3}
    return {
        # Through the relay, which learns from these which session it serves.
        "SessionStart": [group(relayed("SessionStart", "source"))],
        "UserPromptSubmit": [group(relayed("UserPromptSubmit"))],
        "PreToolUse": [group(relayed("PreToolUse", "tool_name", "tool_input.command"), "^(Bash|apply_patch)$")],
        "PostToolUse": [group(relayed("PostToolUse"))],
        **{event: [group(command)] for event in ("PermissionRequest", "Stop", "Interrupt", "SessionEnd")},
    }
