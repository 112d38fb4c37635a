"""The pre-commit check, installed beside whatever hook is already there."""

import os
import re
import shlex
import sys
from pathlib import Path

from iacp.checkout.discovery import Checkout
from iacp.checkout.git import git_line, is_tracked
from iacp.coding.setup import files
from iacp.local import home
from iacp.local.home import LocalError

# Only this exit code stops a commit, so that a broken or uninstalled IACP stops none.
REFUSED = os.EX_TEMPFAIL

_MARK = "# Added by `iacp setup --git`."
_SHELL = re.compile(rb"#!.*\b(sh|bash|dash|zsh)\b.*\n")
_MOVED = "pre-commit.before-iacp"
_ALONE = "#!/bin/sh\n"
_CHAINING = f'{_ALONE}theirs="$(dirname "$0")/{_MOVED}"\n[ ! -x "$theirs" ] || exec "$theirs" "$@"\n'


def install(checkout: Checkout) -> Path:
    hook = _path(checkout)
    if is_tracked(checkout.root, hook):
        raise LocalError(f"This repository tracks {hook}, so it was left alone. Add `iacp precommit` to it yourself.")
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
    files.write(hook, os.fsencode(f"{first}\n{check} || [ $? -ne {REFUSED} ] || exit 1  {_MARK}\n{rest}"))
    hook.chmod(hook.stat().st_mode | 0o111)
    return hook


def remove(checkout: Checkout) -> None:
    hook = _path(checkout)
    if not (hook.is_file() and _MARK.encode() in hook.read_bytes()):
        return
    script = _without_ours(hook)
    if script == _CHAINING and os.path.lexists(hook.with_name(_MOVED)):
        hook.with_name(_MOVED).replace(hook)
    elif script in (_ALONE, _CHAINING):
        hook.unlink()
    else:
        files.write(hook, os.fsencode(script))


def _path(checkout: Checkout) -> Path:
    return Path(checkout.root, git_line(checkout.root, "rev-parse", "--git-path", "hooks"), "pre-commit")


def _without_ours(hook: Path) -> str:
    lines = os.fsdecode(hook.read_bytes()).splitlines(keepends=True)
    return "".join(line for line in lines if _MARK not in line)
