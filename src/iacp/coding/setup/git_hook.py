"""The pre-commit check, installed beside whatever hook is already there."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import iacp
from iacp.checkout.discovery import Checkout
from iacp.checkout.git import GitRefused, is_tracked
from iacp.checkout.worktrees import hooks_folder, worktrees
from iacp.coding.setup import files
from iacp.coding.setup.hook_managers import manager_of
from iacp.local import home
from iacp.local.home import LocalError

# Only this exit code stops a commit, so that a broken or uninstalled IACP stops none.
REFUSED = os.EX_TEMPFAIL

_MARK = "# Added by `iacp setup --git`."
# For a file that teammates share, who may have IACP elsewhere or not at all.
_SHARED_LINE = f"if command -v iacp >/dev/null; then iacp precommit || [ $? -ne {REFUSED} ] || exit 1; fi"
_CALL = re.compile(r"^[^#\n]*\biacp precommit\b", re.MULTILINE)
_SHELL = re.compile(rb"#!.*\b(sh|bash|dash|zsh)\b.*\n")
_MOVED = "pre-commit.before-iacp"
_ALONE = "#!/bin/sh\n"
_CHAINING = f'{_ALONE}theirs="$(dirname "$0")/{_MOVED}"\n[ ! -x "$theirs" ] || exec "$theirs" "$@"\n'


class Standing(NamedTuple):
    """Whether a worktree's commits are checked. One that `runs` and has a `fix` will not last."""

    runs: bool
    detail: str
    fix: str = ""


def install(checkout: Checkout) -> None:
    """Unless the repository's own files call the check already."""
    hook = _path(checkout.root)
    manager = manager_of(checkout.root, hook)
    if _caller([hook, *(manager.files if manager else [])]):
        return
    if is_tracked(checkout.root, hook):
        raise LocalError(f"This repository tracks {hook}, so it was left alone. Add this to it:\n{_SHARED_LINE}")
    if not os.path.lexists(hook):
        script = _ALONE
    elif hook.is_symlink() or not os.access(hook, os.X_OK) or not _SHELL.match(hook.read_bytes()):
        if os.path.lexists(hook.with_name(_MOVED)):
            raise LocalError(f"Both {hook} and {_MOVED} exist. Remove the one that you no longer use.")
        hook.rename(hook.with_name(_MOVED))
        script = _CHAINING
    else:
        # A shell script stays where it is, because hook managers go by its name and its folder.
        script = _without_ours(hook)
    first, _, rest = script.partition("\n")
    check = shlex.join(["env", f"IACP_HOME={home.path()}", sys.executable, "-I", "-m", "iacp", "precommit"])
    is_deleted = f"[ ! -x {shlex.quote(sys.executable)} ] || [ ! -e {shlex.quote(iacp.__file__)} ]"
    files.write(
        hook, os.fsencode(f"{first}\n{is_deleted} || {check} || [ $? -ne {REFUSED} ] || exit 1  {_MARK}\n{rest}")
    )
    hook.chmod(hook.stat().st_mode | 0o111)


def standing(root: str) -> Standing:
    hook = _path(root)
    manager = manager_of(root, hook)
    script = _read(hook) if os.access(hook, os.X_OK) else b""
    checked, unchecked = "Commits are checked against others' leases by", f"Commits in {root} are not checked"
    caller = _caller([hook, *(manager.files if manager else [])])
    if _MARK.encode() in script:
        fix = f"{manager.title} drops that at its next install. {manager.advice(_SHARED_LINE)}" if manager else ""
        return Standing(True, f"{checked} {hook}.", "" if caller else fix)
    if caller is None:
        if manager:
            why = f"{unchecked}, since {manager.title} writes its hooks anew at each install."
            return Standing(False, why, manager.advice(_SHARED_LINE))
        return Standing(False, f"{unchecked}: git does not run the check from {hook}.", "Run `iacp setup --git` there.")
    if manager and caller != hook and manager.sign.encode() not in script:
        return Standing(False, f"{unchecked}: {manager.title} has no hook there.", f"Run `{manager.install}` there.")
    if not script:
        return Standing(False, f"{unchecked}: {hook} is not executable.", "Make it so with `chmod +x`.")
    if not shutil.which("iacp"):
        return Standing(False, f"{unchecked}: {caller} does not find `iacp`.", "Put `iacp` on your PATH.")
    return Standing(True, f"{checked} {caller}.")


def installed(git_folder: str) -> set[Path]:
    """The files that hold a clone's check, with those that git no longer runs, such as a manager's backup."""
    folders = {*_hooks_folders([git_folder]), Path(git_folder, "hooks")}
    return {file for folder in folders for file in folder.glob("pre-commit*") if _MARK.encode() in _read(file)}


def remove(git_folders: Iterable[str], staying: Iterable[str]) -> None:
    """From these clones, but for a hook that one of those `staying` runs too."""
    hooks = {hook for git_folder in git_folders for hook in installed(git_folder)}
    shared = _hooks_folders(staying) if hooks else set()
    for hook in hooks:
        if hook.parent not in shared:
            _take_out(hook)


def _take_out(hook: Path) -> None:
    script = _without_ours(hook)
    if script == _CHAINING and os.path.lexists(hook.with_name(_MOVED)):
        hook.with_name(_MOVED).replace(hook)
    elif script in (_ALONE, _CHAINING):
        hook.unlink()
    else:
        files.write(hook, os.fsencode(script))


def _hooks_folders(git_folders: Iterable[str]) -> set[Path]:
    found: set[Path] = set()
    for git_folder in git_folders:
        with suppress(GitRefused):  # That clone is gone.
            found.update(map(hooks_folder, worktrees(git_folder)))
    return found


def _path(root: str) -> Path:
    return hooks_folder(root) / "pre-commit"


def _caller(candidates: list[Path]) -> Path | None:
    """The one to which a person has added the check."""
    return next((file for file in candidates if _CALL.search(_without_ours(file))), None)


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _without_ours(hook: Path) -> str:
    lines = os.fsdecode(_read(hook)).splitlines(keepends=True)
    return "".join(line for line in lines if _MARK not in line)
