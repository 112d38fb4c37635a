"""The small script that clients run for the hook and the relay.

It lives in the data folder and names the installed package, so the clients' settings need not.
"""

import marshal
import sys
from importlib import import_module
from pathlib import Path
from types import CodeType

import iacp
from iacp.coding.dialects import CLIENTS
from iacp.local import home

FILE = "iacp-entry.py"
_COMPILED = "hook.marshal"

_SCRIPT = """\
# Written by `iacp setup`.
import gc
gc.disable()
import marshal, os, sys
os.environ["IACP_HOME"] = {home!r}
sys.path.append({packages!r})
if sys.hexversion == {python} and os.path.exists({compiled!r}):
    loader, modules = marshal.loads(open({compiled!r}, "rb", 0).read())
    exec(loader)
    preload(modules)
from iacp.__main__ import main
main()
"""

# Each after those that it imports.
_HOOK_MODULES = [
    "iacp",
    "iacp.__main__",
    "iacp.local",
    *(f"iacp.local.{name}" for name in ("quickjson", "home", "checkouts", "hubs", "sessions")),
    "iacp.coding",
    *(f"iacp.coding.{name}" for name in ("dialects", "wire", "session", "hook")),
    *(f"iacp.coding.dialects.{name}" for name in CLIENTS.values()),
]


def install() -> None:
    folder, compiled = home.make(), home.path(_COMPILED)
    modules = [(name, *_compile(name)) for name in _HOOK_MODULES]
    home.replace_file(compiled, marshal.dumps((_compile("iacp.coding.preload")[1], modules)), 0o600)
    packages = str(Path(iacp.__file__).parents[1])
    script = _SCRIPT.format(home=folder, packages=packages, python=sys.hexversion, compiled=compiled)
    home.replace_file(home.path(FILE), script.encode(), 0o600)


def arguments(*command: str) -> list[str]:
    """Isolated, and without `site`, which alone takes longer than the rest of the hook."""
    # Not run as a script: should it be deleted, Python would exit 2, and that denies every edit.
    return [sys.executable, "-I", "-S", "-c", f"exec(open({home.path(FILE)!r}, 'rb').read())", *command]


def is_ours(definition: object) -> bool:
    return FILE in str(definition)


def _compile(module: str) -> tuple[int, CodeType]:
    source = Path(str(import_module(module).__file__))
    return source.stat().st_mtime_ns, compile(source.read_bytes(), source, "exec", optimize=2)
