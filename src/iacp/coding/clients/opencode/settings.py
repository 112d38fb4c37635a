"""Where OpenCode keeps its user-level plugins. Ours adds the server too, so no settings are changed."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from iacp.coding import contract
from iacp.coding.setup import launcher
from iacp.coding.setup.files import OwnFile
from iacp.protocol.mcp import SERVER_NAME


class Settings(contract.Settings):
    title = "OpenCode"
    program = "opencode"
    next_step = "restart any open session. Only version 1 loads the plugin."

    def folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"

    def configured(self, install: bool, approve_tools: bool) -> list[OwnFile]:
        constants = {"RELAY": launcher.server_for_hooks(), "LONGEST_LINGER": contract.LONGEST_LINGER}
        plugin = launcher.javascript(Path(__file__).with_name("plugin.js"), **constants)
        return [OwnFile(self.folder() / f"plugins/{SERVER_NAME}.js", plugin if install else None)]

    def diagnose(self) -> Iterator[tuple[str, str]]:
        if program := shutil.which(self.program):
            try:
                asked = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=20, check=True)
            except (OSError, subprocess.SubprocessError):
                yield "`opencode --version` failed.", "Check that `opencode` starts."
                return
            if not (version := asked.stdout.strip().rpartition(" ")[2].removeprefix("v")).startswith("1."):
                fix = "Use version 1, the npm package `opencode-ai`."
                yield f"Version {version} does not load the plugin, so its sessions are not guarded.", fix
