"""A command that runs as if it had been started directly, yet can be stopped with all that it started."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

STOP_PATIENCE = 5
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_THE_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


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
