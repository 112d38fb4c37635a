"""Guards for what hooks cannot see: a command that needs a lease, and a commit."""

import os
import signal
import sys
from typing import Annotated, Literal

import typer

from iacp.cli import context
from iacp.cli.child import Child, catch
from iacp.cli.durations import duration_option
from iacp.cli.output import complain, excerpt
from iacp.coding.session import is_off
from iacp.coding.setup.git_hook import REFUSED
from iacp.local import checkouts
from iacp.local.git import git
from iacp.protocol import limits
from iacp.protocol.answers import Acquired
from iacp.protocol.records import Checkout
from iacp.sdk import Client, IacpError
from iacp.sdk.holding import Holding, obstacle
from iacp.sdk.link import BlockingLink, finish
from iacp.sdk.renewal import HeldLease

NO_LEASE = os.EX_TEMPFAIL
CANNOT_RUN = 127


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")],
    lease: Annotated[list[str], typer.Option(metavar="RESOURCE", help="What it needs; can be repeated.")],
    reason: Annotated[str | None, typer.Option(help="What others are told. Default: the program's name.")] = None,
    ttl: Annotated[float, duration_option("How long the lease outlives a crash of this process.")] = 60,
    shared: Annotated[bool, typer.Option("--shared", help="Let other shared holders in.")] = False,
    wait: Annotated[float | None, duration_option("Give up after this long. Default: never.")] = None,
    on_lost: Annotated[Literal["stop", "warn"], typer.Option(help="What to do if the lease is lost.")] = "stop",
) -> None:
    """Wait for a lease, and hold it while a command runs.

    The command gets the fence in IACP_FENCE. The exit code is its own, or 75 if the lease was not had or was lost.
    """
    catch((signal.SIGTERM, signal.SIGHUP), lambda number, _: sys.exit(128 + number))
    # Only the name: arguments may hold secrets, and every member can read a reason.
    reason = excerpt(os.path.basename(command[0])) if reason is None else reason
    link = BlockingLink(context.SETTINGS)
    holding = Holding(link, context.resources(lease), ttl=ttl, mode="shared" if shared else "exclusive", reason=reason)

    async def say_why(queued: Acquired) -> None:
        complain(f"Waiting. {obstacle(queued)}")

    code = NO_LEASE
    try:
        answer = finish(holding.acquire(wait, on_queued=say_why))
        if answer.text:
            complain(answer.text if holding.held else f"Not run. {obstacle(answer)}")
        if holding.held:
            code = _supervise(command, holding.held, stop_if_lost=on_lost == "stop")
    finally:
        finish(holding.release(note=f"exited with {code}"))
    raise typer.Exit(code)


def precommit() -> None:
    """Check the staged files against others' leases. `iacp setup --git` has git run this."""
    here = context.checkout() if checkouts.enabled_around(os.getcwd()) else None
    if here is None or is_off():
        return
    try:
        with Client(timeout=2, patience=0) as hub:
            if hub.is_read_only:
                raise IacpError("unknown_agent", "It cannot be told which agent commits.", "")
            obstacles = _obstacles_to_commit(hub, here)
    except IacpError as error:
        complain(f"This commit was not checked against leases. {error.detail}")
        return
    if obstacles:
        complain(f"{obstacles} Unstage those files with `git restore --staged`, or wait until they are free.")
        raise typer.Exit(REFUSED)


def _supervise(command: list[str], held: HeldLease, stop_if_lost: bool) -> int:
    lease = held.lease
    variables = {"IACP_FENCE": str(lease.fence), "IACP_LEASE": str(lease.id), "IACP_OWNER": str(lease.owner)}
    if lease.previous:
        variables["IACP_PREVIOUS"] = lease.previous.model_dump_json()
    try:
        child = Child(command, variables)
    except OSError as error:
        complain(f"Cannot run {command[0]}: {error.strerror}.")
        return CANNOT_RUN
    has_warned = False
    while (code := child.exit_code(within=0.1)) is None:
        if held.loss and not has_warned:
            has_warned = True
            complain(f"The lease is lost. {held.loss} {'Stopping' if stop_if_lost else 'Not stopping'} the command.")
            if stop_if_lost:
                child.stop()
                return NO_LEASE
    return code


def _obstacles_to_commit(hub: Client, here: Checkout) -> str:
    # Without rename detection, so that both the old name and the new one are listed.
    staged = git(".", "diff", "--cached", "--name-only", "--no-renames", "-z").split("\0")[:-1]
    batches = (staged[start : start + limits.RESOURCES] for start in range(0, len(staged), limits.RESOURCES))
    return next((text for each in batches if (text := hub.leases.conflicts(checkout=here, paths=each).text)), "")
