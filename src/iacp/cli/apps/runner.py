"""An app under development, in a process of its own that is started afresh when its code changes.

Run as a module, this is that process.
"""

import asyncio
import os
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

import uvicorn
from watchfiles import PythonFilter, awatch

from iacp.cli.apps.build import import_app
from iacp.local.home import LocalError

if TYPE_CHECKING:
    from iacp.handoff.host.host import Host

_READY = "ready"


class Runner:
    """The app keeps its port, so that a conversation outlasts a restart."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._port = 0
        self._process: asyncio.subprocess.Process | None = None
        self._line: asyncio.StreamWriter | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}/mcp"

    async def __aenter__(self) -> Self:
        if crash := await self._start():
            await self._stop()
            raise LocalError(crash)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stop()

    async def restart_on_changes(self, host: "Host") -> None:
        from iacp.handoff.host.server import HostError

        async for _ in awatch(Path.cwd(), watch_filter=PythonFilter()):
            await self._stop()
            crash = await self._start()
            try:
                await host.relist()
            except HostError as error:
                crash = crash or str(error)
            host.show_crash(crash)

    async def _start(self) -> str | None:
        """Returns why the app cannot run. Requests wait in its socket while it starts."""
        ours, theirs = socket.socketpair()
        with socket.create_server(("127.0.0.1", self._port)) as listener, theirs:
            self._port, sockets = listener.getsockname()[1], [listener.fileno(), theirs.fileno()]
            command = [sys.executable, "-P", "-m", __name__, self._target, *map(str, sockets)]
            # In a session of its own, Ctrl-C reaches only the host, which then stops it.
            self._process = await asyncio.create_subprocess_exec(*command, pass_fds=sockets, start_new_session=True)
        reader, self._line = await asyncio.open_connection(sock=ours)
        said = (await reader.read()).decode()
        return None if said == _READY else said.strip() or "The app ended as it started."

    async def _stop(self) -> None:
        if self._process and self._line:
            self._line.close()
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()


def _serve(target: str, listener: socket.socket, line: socket.socket) -> None:
    # Cached bytecode is judged by a time in whole seconds, so it could hide a quick edit.
    sys.dont_write_bytecode = True
    try:
        app = import_app(target).http_app()
    except Exception as error:
        line.sendall((str(error) if isinstance(error, LocalError) else _from_the_app_on(error)).encode())
        return
    line.sendall(_READY.encode())
    line.shutdown(socket.SHUT_WR)
    threading.Thread(target=_end_with_the_host, args=[line], daemon=True).start()
    uvicorn.Server(uvicorn.Config(app, ws="none", log_level="warning")).run([listener])


def _from_the_app_on(error: Exception) -> str:
    """Its traceback, without the frames of the import that led to the app."""
    trace = traceback.TracebackException.from_exception(error)
    while trace.stack and not Path(trace.stack[0].filename).is_relative_to(Path.cwd()):
        del trace.stack[0]
    return "".join(trace.format())


def _end_with_the_host(line: socket.socket) -> None:
    with suppress(OSError):
        line.recv(1)
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1], *(socket.socket(fileno=int(each)) for each in sys.argv[2:]))
