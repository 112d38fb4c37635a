"""Husky and Lefthook, which write git's hooks anew at every install, so that a check lasts only in their own files."""

from pathlib import Path
from typing import NamedTuple


class HookManager(NamedTuple):
    """`files` say what it runs before a commit. `sign` is in the hook that it writes, and `install` writes that."""

    title: str
    files: list[Path]
    sign: str
    install: str
    entry: str

    def advice(self, line: str) -> str:
        return f"Add this to {self.files[0]}:\n{self.entry.format(line)}"


_LEFTHOOK_ENTRIES = {
    "yml": "pre-commit:\n  commands:\n    iacp:\n      run: {}",
    "toml": '[pre-commit.commands.iacp]\nrun = "{}"',
    "json": '{{"pre-commit": {{"commands": {{"iacp": {{"run": "{}"}}}}}}}}',
}
_LEFTHOOK_ENTRIES |= {"yaml": _LEFTHOOK_ENTRIES["yml"], "jsonc": _LEFTHOOK_ENTRIES["json"]}


def manager_of(root: str, hook: Path) -> HookManager | None:
    """Of the worktree at `root`, whose pre-commit hook is or would be `hook`."""
    if hook.parent.name == "_":
        return HookManager("Husky", [hook.parents[1] / hook.name], '/h"', "npx husky", "{}")
    names = (f"{start}lefthook{end}" for end in ("", "-local") for start in ("", ".", ".config/"))
    files = [file for name in names for kind in _LEFTHOOK_ENTRIES if (file := Path(root, f"{name}.{kind}")).is_file()]
    if files:
        return HookManager("Lefthook", files, "lefthook", "lefthook install", _LEFTHOOK_ENTRIES[files[0].suffix[1:]])
    return None
