"""A command that runs under a lease: as if it had been started directly, yet so that all of it can be stopped."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Annotated, Literal

import psutil
import typer

from iacp.cli import context
from iacp.cli.options import duration_option
from iacp.cli.output import complain, excerpt
from iacp.protocol.answers import Acquired
from iacp.sdk.leases import LeaseRequest, enclosing_owners
from iacp.sdk.link import BlockingLink, finish
from iacp.sdk.renewal import HeldLease

NO_LEASE = os.EX_TEMPFAIL
CANNOT_RUN = 127
STOP_PATIENCE = 5
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_THE_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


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
    request = LeaseRequest(
        link, context.resources(lease), ttl=ttl, mode="shared" if shared else "exclusive", reason=reason
    )

    async def say_why(queued: Acquired) -> None:
        complain(f"Waiting. {queued.obstacle or queued.text}")

    code = NO_LEASE
    try:
        answer = finish(request.acquire(wait, on_queued=say_why))
        if answer.text:
            complain(answer.text if request.held else f"Not run. {answer.obstacle or answer.text}")
        if request.held:
            code = _supervise(command, request.held, stop_if_lost=on_lost == "stop")
    finally:
        finish(request.release(note=f"exited with {code}"))
    raise typer.Exit(code)


def _supervise(command: list[str], held: HeldLease, stop_if_lost: bool) -> int:
    lease = held.lease
    variables = {"IACP_FENCE": str(lease.fence), "IACP_LEASE": str(lease.id), "IACP_OWNER": str(lease.owner)}
    variables["IACP_WITHIN"] = " ".join(enclosing_owners())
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


class Child:
    def __init__(self, command: list[str], variables: dict[str, str]) -> None:
        # It stays in this process group, so that the terminal and job control reach it.
        self._process = subprocess.Popen(command, env={**os.environ, **variables}, close_fds=False)
        self._doomed: list[psutil.Process] = []
        catch(_FORWARDED, self._forward)

    def exit_code(self, within: float) -> int | None:
        """As a shell would report it, or None while it runs."""
        with suppress(subprocess.TimeoutExpired):
            code = self._process.wait(within)
            # A script that is told to stop leaves its children running, and they would outlive the lease.
            _end(self._doomed)
            return code if code >= 0 else 128 - code
        return None

    def stop(self) -> None:
        _end(self._family())

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            leader = psutil.Process(self._process.pid)
            return [leader, *leader.children(recursive=True)]
        return []

    def _forward(self, number: int, _: object) -> None:
        if number not in (signal.SIGUSR1, signal.SIGUSR2):
            self._doomed += self._family()[1:]
        # The terminal has sent it to the command already, and to many a second Ctrl-C means "abort now".
        if not (number in _FROM_THE_KEYBOARD and _is_in_the_foreground()):
            self._process.send_signal(number)


def _end(processes: list[psutil.Process]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(number)
        _, processes = psutil.wait_procs(processes, STOP_PATIENCE)


def catch(numbers: Iterable[signal.Signals], handler: Callable[[int, object], None]) -> None:
    """Except for those that are ignored, as under `nohup`."""
    for number in numbers:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)


def _is_in_the_foreground() -> bool:
    with suppress(OSError), open("/dev/tty", "rb") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
