from pathlib import Path

from iacp.coding import contract
from iacp.coding.setup import launcher
from iacp.coding.setup.files import SettingsFile, set_entry


class Settings(contract.Settings):
    title = "Quill"
    program = "quill"
    next_step = "sharpen it."

    def folder(self):
        return Path.home() / ".quill"

    def configured(self, install, approve_tools):
        file = SettingsFile(self.folder() / "quillrc")
        ours = {"on": launcher.arguments("hook", "made-up"), "tools": launcher.arguments("mcp")}
        with file.editing() as content:
            set_entry(content, ["extensions", "iacp"], ours if install else None)
        return [file]

    def diagnose(self):
        yield "Its ink is dry.", "Dip it."
