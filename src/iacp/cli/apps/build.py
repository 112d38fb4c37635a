"""Building an app's own widgets, against the kit that this install ships."""

import json
import shutil
import subprocess
import sys
from importlib import import_module, resources
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from iacp.cli.output import say
from iacp.local.home import LocalError

if TYPE_CHECKING:
    from iacp.handoff import App

WIDGETS = Path("widgets")
KIT = WIDGETS / ".kit"
# Written once, and the app's own from then on.
STARTERS = {
    ".gitignore": ".kit\nnode_modules\ndist\n",
    "tsconfig.json": '{ "extends": "@iacp/handoff/tsconfig.json" }\n',
}


def build(app: Annotated[str, typer.Argument(help="The app, as MODULE:NAME.")] = "app:app") -> None:
    """Build an app's widgets.

    Each widgets/NAME.tsx becomes widgets/dist/NAME.html, with types generated from the app's models.
    Run it in the app's folder. It needs Node.
    """
    from iacp.handoff.schemas import widget_schema

    widgets = import_app(app).widgets.values()
    schema = widget_schema(widget.view_type for widget in widgets)
    if not any(WIDGETS.glob("*.tsx")):
        raise LocalError("There is no widgets/NAME.tsx here to build. The stock widgets need no build.")
    _require_node()
    _install_kit()
    for name, text in STARTERS.items():
        if not (WIDGETS / name).exists():
            (WIDGETS / name).write_text(text)

    tools = KIT / "handoff/tools"
    types = ["node", tools / "types.js", WIDGETS / "generated.ts"]
    _run("The types could not be generated.", *map(str, types), given=json.dumps(schema))
    _run("The widgets have type errors.", KIT / "node_modules/.bin/tsc", "--project", WIDGETS)
    served = [widget.file.name for widget in widgets if widget.file]
    _run("The widgets could not be built.", "node", tools / "widgets.js", WIDGETS, WIDGETS / "dist", *served)


def import_app(target: str) -> "App":
    from iacp.handoff import App

    module, _, name = target.partition(":")
    sys.path.insert(0, str(Path.cwd()))
    try:
        app = getattr(import_module(module), name or "app", None)
    except ModuleNotFoundError as error:
        # The app's own failures keep their traceback, which its author needs.
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise LocalError(f"There is no module {module} here. Run this in the app's folder, or name the app.") from None
    if not isinstance(app, App):
        raise LocalError(f"{target} is not an iacp.handoff.App.")
    return app


def _require_node() -> None:
    # Node has had this feature since 20.19 and 22.12, which are the versions that Vite needs.
    probe = ["node", "--print", "process.features.require_module"]
    if not (shutil.which("node") and shutil.which("npm")) or subprocess.check_output(probe).strip() != b"true":
        raise LocalError("Building widgets needs npm and Node 20.19, 22.12 or later.")


def _install_kit() -> None:
    """Copies the kit beside the widgets, and installs its locked packages unless they are there."""
    shipped = Path(str(resources.files("iacp.handoff") / "built/kit"))
    if not shipped.is_dir():
        raise LocalError("This IACP was installed without Node, so it has no widget kit. Install it again.")
    packages = WIDGETS / "node_modules"
    if packages.exists() and not packages.is_symlink():
        raise LocalError(f"{packages} is in the kit's way. Install the app's own npm packages in the app's folder.")

    shutil.rmtree(KIT / "handoff", ignore_errors=True)
    shutil.copytree(shipped, KIT, dirs_exist_ok=True, copy_function=shutil.copyfile)
    lock, stamp = KIT / "package-lock.json", KIT / "node_modules/.installed"
    if not stamp.exists() or stamp.read_bytes() != lock.read_bytes():
        say(f"Installing the widget kit into {KIT} ...")
        install = ["npm", "ci", "--workspace=handoff", "--ignore-scripts", "--no-audit", "--no-fund"]
        _run("npm could not install the widget kit.", *install, "--loglevel=error", cwd=KIT)
        shutil.copyfile(lock, stamp)
    # Here the compiler, the bundler and editors all find the kit with no setting.
    packages.unlink(missing_ok=True)
    packages.symlink_to(".kit/node_modules")


def _run(failure: str, *command: str | Path, given: str = "", cwd: Path | None = None) -> None:
    if subprocess.run(command, input=given, cwd=cwd, text=True).returncode:
        raise LocalError(failure)
