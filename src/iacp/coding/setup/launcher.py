"""The small script that clients run for the hook and the relay.

It lives in the data folder and names the installed package, so the clients' settings need not.
"""

import compileall
import shlex
import sys
from pathlib import Path

import iacp
from iacp.local import home

FILE = "iacp-entry.py"

_SCRIPT = """\
# Written by `iacp setup`.
import os, sys
os.environ["IACP_HOME"] = {home!r}
sys.path.append({packages!r})
from iacp.__main__ import main
main()
"""


def install() -> None:
    package = Path(iacp.__file__).parent
    script = _SCRIPT.format(home=home.make(), packages=str(package.parent))
    home.replace_file(home.path(FILE), script.encode(), 0o600)
    # Some installers leave out bytecode, and compiling at each start would triple the hook's time.
    for folder in ("coding", "local"):
        compileall.compile_dir(package / folder, quiet=2)


def arguments(*command: str) -> list[str]:
    """Isolated, and without `site`, which alone takes longer than the rest of the hook."""
    return [sys.executable, "-I", "-S", home.path(FILE), *command]


def hook_command(client: str) -> str:
    """Should IACP be uninstalled, Python's exit code 2 or the shell's 127 would otherwise deny every edit."""
    return f"{shlex.join(arguments('hook', client))} || true"


def is_ours(definition: object) -> bool:
    return FILE in str(definition)
