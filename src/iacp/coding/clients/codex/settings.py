"""Where Codex keeps its user-level hooks and servers, and whether it trusts those hooks."""

import json
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

from iacp.coding import contract
from iacp.coding.setup import launcher
from iacp.coding.setup.files import Json, SettingsFile, TomlFile, set_entry
from iacp.coding.setup.hook_groups import group, is_ours, set_hooks, through_the_relay
from iacp.local.home import LocalError
from iacp.protocol.mcp import SERVER_NAME

_TABLE = ["mcp_servers", SERVER_NAME]
# Codex gives a server almost nothing of its environment unless told to.
_FORWARDED = ["CODEX_HOME", "XDG_RUNTIME_DIR", "IACP_URL", "IACP_TOKEN", "IACP_AGENT", "IACP_OFF"]
_FORWARDED += ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy"]
_FORWARDED += ["SSL_CERT_FILE", "SSL_CERT_DIR"]


class Settings(contract.Settings):
    title = "Codex"
    program = "codex"
    next_step = "start `codex` here, trust the folder, and accept the hooks when it asks you to review them."

    def folder(self) -> Path:
        return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")

    def configured(self, install: bool, approve_tools: bool) -> list[SettingsFile]:
        hooks, config = SettingsFile(self.folder() / "hooks.json"), TomlFile(self.folder() / "config.toml", _TABLE)
        with hooks.editing() as content:
            set_hooks(content, _hooks() if install else {})
        with config.editing() as content:
            server = {**launcher.server_for_hooks(), "env_vars": _FORWARDED, "tool_timeout_sec": 330}
            present = content.get("mcp_servers", {}).get(SERVER_NAME, {})
            server = {**present, **server, **({"default_tools_approval_mode": "approve"} if approve_tools else {})}
            set_entry(content, _TABLE, server if install else None)
        return [hooks, config]

    def diagnose(self) -> Iterator[tuple[str, str]]:
        try:
            if (program := shutil.which(self.program)) and (untrusted := _untrusted_hooks(program, os.getcwd())):
                fix = "Start `codex` here and accept IACP's hooks when it asks, or review them with /hooks."
                yield f"It does not trust the hooks for {', '.join(untrusted)}.", fix
            elif program:
                yield "It trusts the hooks.", ""
        except LocalError as error:
            yield str(error), "Upgrade Codex, or check that `codex` starts."


def _untrusted_hooks(program: str, cwd: str) -> list[str]:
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
        if is_ours(hook) and hook.get("enabled", True) and hook["trustStatus"] in ("trusted", "managed")
    }
    return [event for event in _hooks() if event.lower() not in trusted]


def _hooks() -> dict[str, list[Json]]:
    """Codex wants a hook reviewed again if one byte of it changes, so nothing here depends on IACP's version."""

    def relayed(event: str, *fields: str) -> Json:
        return {**through_the_relay("codex", event, *fields), "timeout": 5}

    command = {"type": "command", "command": launcher.shell_line("codex"), "timeout": 3}
    return {
        # Through the relay, which learns from these which session it serves.
        "SessionStart": [group(relayed("SessionStart", "source"))],
        "UserPromptSubmit": [group(relayed("UserPromptSubmit"))],
        "PreToolUse": [
            group(relayed("PreToolUse", "tool_name", "tool_use_id", "tool_input.command"), "^(Bash|apply_patch)$")
        ],
        # Codex cannot start a command once the session's folder is deleted. Only then does the relay answer.
        "Stop": [group({**each, "timeout": contract.LONGEST_LINGER + 10}) for each in (relayed("Stop"), command)],
        "PostToolUse": [group(relayed("PostToolUse", "tool_use_id"))],
        **{event: [group(command)] for event in ("PermissionRequest", "Interrupt", "SessionEnd")},
    }
