"""The small script that clients run for the hook and the relay.

It lives in the data folder and names the installed package, so the clients' settings need not.
"""

import json
import marshal
import shlex
import sys
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType

from iacp.coding.setup import no_tools
from iacp.local import home

FILE = "iacp-entry.py"
_COMPILED = "hook.marshal"

_SCRIPT = """\
# Written by `iacp setup`.
import gc
gc.disable()
import marshal, os, sys
os.environ["IACP_HOME"] = {home!r}
sys.path += {packages!r}
try:
    if sys.hexversion == {python}:
        loader, modules = marshal.loads(open({compiled!r}, "rb", 0).read())
        exec(loader)
        preload(modules)
except (OSError, EOFError, ValueError, TypeError):
    pass
try:
    from iacp.__main__ import main
except ModuleNotFoundError:
    if sys.argv[1:] == ["mcp"]:
        os.execv("/bin/sh", ["sh", "-c", {no_tools!r}])
    os._exit(0)
main()
"""

# Each after those that it imports.
_HOOK_MODULES = [
    *("iacp", "iacp.__main__", "iacp.protocol", "iacp.protocol.limits"),
    *(f"iacp.checkout{name}" for name in ("", ".discovery", ".shell", ".shell.command", ".shell.writes")),
    *(f"iacp.checkout.work{name}" for name in ("", ".records", ".activity", ".reads")),
    *(f"iacp.local{name}" for name in ("", ".quickjson", ".home", ".repositories", ".endpoints", ".sessions")),
    *(f"iacp.local{name}" for name in (".names", ".troubles")),
    *(f"iacp.coding{name}" for name in ("", ".contract", ".http", ".session", ".clients", ".reports")),
    *(f"iacp.coding{name}" for name in (".tool_call", ".tracker")),
    *(f"iacp.coding{name}" for name in (".conflicts", ".conflicts.roster", ".conflicts.lookout", ".hook")),
]


def install(clients: list[ModuleType]) -> None:
    """With the module in which each client reads its payloads."""
    home.make(home.TROUBLES)  # Now, since a full disk has room for an empty file but not for a folder.
    names = [*_HOOK_MODULES, *(name for each in clients for name in (each.__name__.rpartition(".")[0], each.__name__))]
    modules = [(name, *_compile(name)) for name in names]
    home.replace_file(home.path(_COMPILED), marshal.dumps((_compile("iacp.coding.preload")[1], modules)), 0o600)
    home.replace_file(home.path(FILE), _script(), 0o600, is_durable=True)


def is_current() -> bool:
    script = Path(home.path(FILE))
    return script.exists() and script.read_bytes() == _script()


def arguments(*command: str) -> list[str]:
    """Isolated, and without `site`, which alone takes longer than the rest of the hook."""
    # Not run as a script: should it be deleted, Python would exit 2, and that denies every edit.
    return [sys.executable, "-I", "-S", "-c", f"exec(open({home.path(FILE)!r}, 'rb').read())", *command]


def server() -> dict[str, object]:
    command, *rest = arguments("mcp")
    return {"command": command, "args": rest}


def server_for_hooks() -> dict[str, object]:
    """For a client that sends hooks to the relay."""
    return {"command": "/bin/sh", "args": ["-c", f"{_if_installed('mcp')}; {no_tools.SHELL_LINE}"]}


def shell_line(client: str) -> str:
    """A hook. A client may take any noise, or the shell's "not found", for a denial."""
    return f"{_if_installed('hook', client)}; exit 0"


def javascript(source: Path, **constants: object) -> str:
    """JavaScript that a client loads, with these values for the constants that it declares as `null`."""
    text = source.read_text(encoding="utf-8")
    for name, value in constants.items():
        text = text.replace(f"const {name} = null;", f"const {name} = {json.dumps(value)};")
    return f"// Written by `iacp setup`, which replaces any change.\n{text}"


def _if_installed(*command: str) -> str:
    """It must be the client's own child, hence `exec`."""
    python, script = shlex.quote(sys.executable), shlex.quote(home.path(FILE))
    return f"[ -x {python} ] && [ -r {script} ] && exec {shlex.join(arguments(*command))}"


def _script() -> bytes:
    # These libraries are imported when needed, and may be installed apart from IACP.
    files = (
        str(import_module(name).__file__) for name in ("iacp", "psutil", "tree_sitter", "tree_sitter_python", "httpx2")
    )
    packages = list(dict.fromkeys(str(Path(file).parents[1]) for file in files))
    values = {"home": home.path(), "packages": packages, "python": sys.hexversion, "compiled": home.path(_COMPILED)}
    return _SCRIPT.format(**values, no_tools=no_tools.SHELL_LINE).encode()


def _compile(module: str) -> tuple[int, CodeType]:
    source = Path(str(import_module(module).__file__))
    return source.stat().st_mtime_ns, compile(source.read_bytes(), source, "exec", optimize=2)
