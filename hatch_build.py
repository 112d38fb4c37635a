"""Builds web/ into the wheel, so that installing a wheel needs no Node."""

import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install is kept current by scripts/install.
        if version != "editable":
            subprocess.run(["bash", Path(self.root, "scripts/build-web")], check=True)
