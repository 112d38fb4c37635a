"""Running and stopping the local hub."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlsplit

import typer

from iacp.cli.output import say
from iacp.local import autostart, home
from iacp.local.home import LocalError
from iacp.protocol.operations import Call
from iacp.protocol.origins import fault_in, is_safe_for_sign_in
from iacp.protocol.records import Record

A = TypeVar("A", bound=Record)

DEFAULT_PORT = 7433
STOP_PATIENCE = 15

Database = Annotated[
    str | None,
    typer.Option(envvar="IACP_DATABASE", help="An SQLite file or a postgresql:// URL. Default: the one used last."),
]


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    database: Database = None,
    allow_host: Annotated[list[str] | None, typer.Option(help="A DNS name that clients reach it by.")] = None,
    public_url: Annotated[str | None, typer.Option(help="Its https address behind a tunnel or proxy.")] = None,
    log_format: Annotated[Literal["plain", "json"], typer.Option(help="Of the log, on standard error.")] = "plain",
    verbose: Annotated[bool, typer.Option("--verbose", help="Also log each call.")] = False,
    background: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run the hub. Its data is in IACP_HOME, unless it is given another database."""
    from iacp.server import logs, process

    logs.start(as_json=log_format == "json", verbose=verbose)

    def greet(url: str) -> None:
        say(f"The IACP hub is listening on {url}, with the data folder {home.path()}.")
        if not (background or home.read(home.MACHINE_FILE).get("repositories")):
            say("Next: run `iacp setup` in a repository, then open your coding agents there.")

    # A hook cannot be asked for another port, and clients find this one in hub.json anyway.
    ports = [port, 0] if background else [port]
    process.serve(host, ports, database, allow_host or [], public_url and _origin(public_url), greet)


def _origin(url: str) -> str:
    if fault := fault_in(url):
        raise LocalError(f"--public-url {url!r} {fault}.")
    parts = urlsplit(url.lower())
    if not is_safe_for_sign_in(url) or parts.path.strip("/") or parts.query or parts.fragment or parts.username:
        raise LocalError("--public-url is https://HOST, with no path. Plain http is only for loopback.")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443')}"


def stop() -> None:
    """Stop the local hub. The next hook in an enabled repository starts it again."""
    was_running = autostart.running_pid()
    if not autostart.stop(STOP_PATIENCE):
        raise LocalError(f"The hub has not stopped after {STOP_PATIENCE} s.")
    say("The hub has stopped." if was_running else "No hub is running.")


def backup(file: Annotated[Path, typer.Argument(help="A new file.")], database: Database = None) -> None:
    """Copy the hub's database as it is at one instant. The hub can go on serving."""
    from iacp.server import data_folder

    if file.exists() or not file.parent.is_dir():
        raise LocalError(f"{file} exists already." if file.exists() else f"There is no folder {file.parent}.")
    data_folder.back_up(file, database)
    say(f"Wrote {file}.")


def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], database: Database = None) -> None:
    """Restore a backup. It replaces a stopped hub's SQLite file, or fills an empty PostgreSQL database."""
    from iacp.server import data_folder

    aside = data_folder.restore(file, database)
    say("Restored. Every lease has ended, and tokens are as they were at the backup.")
    say(f"The database that was there is now {aside}." if aside else "Start the hub on that database.")


def call_stopped_hub(call: Call[A]) -> A:
    from iacp.server import data_folder

    return data_folder.call_as_operator(call)
