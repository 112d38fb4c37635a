"""The commands, and how a failure becomes one line and an exit code."""

import gc
import sys
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Annotated

import typer

from iacp import __version__
from iacp.checkout.git import GitError
from iacp.cli.output import complain
from iacp.local.home import LocalError
from iacp.protocol.errors import IacpError

REFUSED = 1
UNREACHABLE = 3

# Where in this package each command, or group of commands, is. Only the one that is run is imported.
COMMANDS = {
    "serve": "hub:serve",
    "stop": "hub:stop",
    "backup": "hub:backup",
    "restore": "hub:restore",
    "setup": "setup:setup",
    "doctor": "doctor:doctor",
    "status": "status:status",
    "since": "since:since",
    "watch": "watch:watch",
    "changes": "changes:changes",
    "recover": "recover:recover",
    "conflicts": "conflicts:conflicts",
    "pause": "pauses:pause",
    "resume": "pauses:resume",
    "open": "access:open_console",
    "post": "chat:post",
    "tail": "chat:tail",
    "edit": "chat:edit",
    "delete": "chat:delete",
    "search": "chat:search",
    "inbox": "chat:inbox",
    "channel": "chat:channel",
    "run": "run:run",
    "precommit": "precommit:precommit",
    "agent": "agent:agent",
    "demo": "demo:demo",
    "invite": "access:invite",
    "login": "access:login",
    "code": "access:code",
    "hook": "setup:hook",
    "mcp": "setup:mcp",
    "lease": "leases:app",
    "task": "tasks:app",
    "note": "notes:app",
    "app": "apps.commands:app",
    "policy": "policy:app",
    "token": "access:tokens",
    "slack": "slack:app",
}


def main() -> None:
    # Anything but a command's name leads to help or a suggestion, and those need them all.
    app = _app_with([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)
    # All that is loaded stays to the end, so no collection need look at it. `iacp.__main__` turned them off.
    gc.freeze()
    gc.enable()
    try:
        app(prog_name="iacp")
    except (IacpError, LocalError, GitError, OSError) as error:
        from iacp.sdk import HubUnavailable

        complain(str(error))
        sys.exit(UNREACHABLE if isinstance(error, HubUnavailable) else REFUSED)


def _app_with(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        help="Keeps AI agents, and the people beside them, from colliding.",
        epilog="Exit codes: 0 done, 1 refused or failed, 2 wrong usage, 3 the hub cannot be reached.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in names:
        command = resolve_name(f"iacp.cli.{COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            # The options after the program that `run` is given are that program's.
            app.command(name, context_settings={"allow_interspersed_args": name != "run"})(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"iacp {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass
