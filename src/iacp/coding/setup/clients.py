"""The coding clients that set-up knows, and which of them this machine has."""

import shutil
from pathlib import Path
from typing import Protocol

from iacp.coding.setup import claude_code, codex, gemini
from iacp.coding.setup.files import SettingsFile


class CodingClient(Protocol):
    TITLE: str
    PROGRAM: str
    NEXT_STEP: str

    def folder(self) -> Path: ...

    def configured(self, install: bool, approve_tools: bool) -> list[SettingsFile]:
        """Its files with IACP put in or taken out, not yet saved. An earlier approval of the tools stays."""


KNOWN: list[CodingClient] = [claude_code, codex, gemini]


def installed() -> list[CodingClient]:
    """Claude Code if there is no sign of any, since a client inside an editor or an app is on no PATH."""
    return [each for each in KNOWN if shutil.which(each.PROGRAM) or each.folder().is_dir()] or [claude_code]
