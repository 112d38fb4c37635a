"""The commands, and how a failure becomes one line and an exit code."""

import sys
from typing import Annotated

import typer

from iacp import __version__
from iacp.cli import (
    access,
    agent,
    apps,
    chat,
    demo,
    doctor,
    guards,
    leases,
    policy,
    serving,
    setup,
    slack,
    status,
    work,
)
from iacp.cli.output import complain
from iacp.local.home import LocalError
from iacp.sdk import HubUnavailable, IacpError

REFUSED = 1
UNREACHABLE = 3

app = typer.Typer(
    help="Keeps AI agents, and the people beside them, from colliding.",
    epilog="Exit codes: 0 done, 1 refused or failed, 2 wrong usage, 3 the hub cannot be reached.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(serving.serve)
app.command()(serving.stop)
app.command()(serving.backup)
app.command()(serving.restore)
app.command()(setup.setup)
app.command()(doctor.doctor)
app.command()(status.status)
app.command("open")(access.open_console)
app.command()(chat.post)
app.command()(chat.tail)
app.command()(chat.edit)
app.command()(chat.delete)
app.command()(chat.search)
app.command()(chat.inbox)
app.command()(chat.channel)
app.command(context_settings={"allow_interspersed_args": False})(guards.run)
app.command()(guards.precommit)
app.command()(agent.agent)
app.command()(demo.demo)
app.command()(access.invite)
app.command()(access.login)
app.command()(access.code)
app.command()(setup.hook)
app.command()(setup.mcp)
app.add_typer(leases.app, name="lease")
app.add_typer(work.tasks, name="task")
app.add_typer(work.notes, name="note")
app.add_typer(apps.app, name="app")
app.add_typer(policy.app, name="policy")
app.add_typer(access.tokens, name="token")
app.add_typer(slack.app, name="slack")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"iacp {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    try:
        app(prog_name="iacp")
    except (IacpError, LocalError, OSError) as error:
        complain(str(error))
        sys.exit(UNREACHABLE if isinstance(error, HubUnavailable) else REFUSED)
