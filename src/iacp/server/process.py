"""The hub as a process: it listens until a signal says to stop."""

import gc
import socket
from collections.abc import Callable

import uvicorn
import uvloop

from iacp import __version__
from iacp.hub.hub import Hub
from iacp.local import tracing
from iacp.local.home import LocalError
from iacp.server.app import create_app
from iacp.server.connections import KEEP_ALIVE, Connections, raise_descriptor_limit
from iacp.server.data_folder import open_hub, publish

_TICKS_A_SECOND = 10
# At Python's 700 objects, the collector keeps walking what a batch is about to free. The middle generation is
# collected soon after the first, since one that has grown large would hold up a call.
_COLLECT_AFTER = 10_000, 1, 40


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, hub: Hub, connections: Connections) -> None:
        super().__init__(config)
        self._hub = hub
        self._connections = connections

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            self._connections.cut_the_stalled(self._hub.config.recent().limits.slow_watcher)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._hub.dismiss_watchers()
        await super().shutdown(sockets)
        # Here, because uvicorn ends the process with the signal that stopped it.
        await self._hub.close()
        tracing.flush()


def serve(
    host: str,
    ports: list[int],
    database: str | None,
    host_names: list[str],
    public_url: str | None,
    on_listening: Callable[[str], None],
) -> None:
    """Listen on the first of `ports` that is free, until a signal says to stop."""
    gc.set_threshold(*_COLLECT_AFTER)
    tracing.start("iacp-hub")
    connections = Connections(raise_descriptor_limit())

    async def run() -> None:
        async with open_hub(database, connections.check_room_to_wait) as hub:
            listener = _listen(host, ports)
            address, port = listener.getsockname()[:2]
            address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
            url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
            options = ["--host", host, "--port", str(port), *(f"--allow-host={name}" for name in host_names)]
            options += [f"--public-url={public_url}"] if public_url else []
            await publish(hub, url=url, version=__version__, options=options)
            on_listening(url)
            config = uvicorn.Config(
                create_app(hub, [host, socket.gethostname(), *host_names], public_url or url),
                http=connections.protocol,
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                ws="none",
                timeout_keep_alive=KEEP_ALIVE,
                timeout_graceful_shutdown=3,
            )
            await _Server(config, hub, connections).serve([listener])

    uvloop.run(run())


def _listen(host: str, ports: list[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            return socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0]
    raise LocalError(f"Cannot listen on {host}:{ports[-1]}: {cause}. Choose another with --port or --host.")
