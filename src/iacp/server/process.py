"""The hub as a process: it owns the data folder, listens, and tells this machine's clients where."""

import getpass
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar

import uvicorn
import uvloop

from iacp import __version__
from iacp.hub import backups
from iacp.hub.config import ConfigFile
from iacp.hub.hub import Hub
from iacp.local import home, starting, tracing
from iacp.local.home import LocalError
from iacp.protocol.errors import Refusal
from iacp.protocol.operations import Call
from iacp.protocol.records import Record
from iacp.server.app import create_app
from iacp.store.database import StoreError
from iacp.store.store import open_store, without_secrets

A = TypeVar("A", bound=Record)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, hub: Hub) -> None:
        super().__init__(config)
        self._hub = hub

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
    tracing.start("iacp-hub")

    async def run() -> None:
        async with _owning(database) as hub:
            listener = _listen(host, ports)
            address, port = listener.getsockname()[:2]
            address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
            url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
            options = ["--host", host, "--port", str(port), *(f"--allow-host={name}" for name in host_names)]
            options += [f"--public-url={public_url}"] if public_url else []
            await _publish(hub, url=url, version=__version__, options=options)
            on_listening(url)
            config = uvicorn.Config(
                create_app(hub, [host, socket.gethostname(), *host_names], public_url or url),
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                ws="none",
                timeout_keep_alive=75,
                timeout_graceful_shutdown=3,
            )
            await _Server(config, hub).serve([listener])

    uvloop.run(run())


def call_as_owner(call: Call[A]) -> A:
    """Run one call against the data folder of a hub that is not running."""

    async def run() -> A:
        async with _owning(None) as hub:
            token = await _publish(hub)
            return await hub.call(await hub.access.authenticate(token), call)

    return uvloop.run(run())


def back_up(file: Path, database: str | None) -> None:
    try:
        backups.back_up(address := _address(database), file)
    except StoreError as error:
        raise LocalError(f"Cannot back up {without_secrets(address)}: {error}.") from None


def restore(file: Path, database: str | None) -> Path | None:
    lock, address = _lock_the_folder(), _address(database)
    try:
        return backups.restore(file, address)
    except StoreError as error:
        raise LocalError(f"Cannot restore {file} into {without_secrets(address)}: {error}.") from None
    finally:
        os.close(lock)


@asynccontextmanager
async def _owning(database: str | None) -> AsyncIterator[Hub]:
    lock, address = _lock_the_folder(), _address(database)
    config = ConfigFile(Path(home.path("iacp.toml")))
    if problem := config.current().policy.problem:
        raise LocalError(problem)
    try:
        hub = Hub(open_store(address), config)
    except (StoreError, ValueError) as error:
        cause = str(error) if isinstance(error, StoreError) else "a record in it is damaged"
        raise LocalError(f"Cannot open {without_secrets(address)}: {cause}.") from None
    try:
        yield hub
    finally:
        await hub.close()
        os.close(lock)


def _lock_the_folder() -> int:
    try:
        lock = starting.take_lock(starting.HUB_LOCK)
    except OSError as error:
        raise LocalError(f"Cannot write to {home.path()}: {error.strerror}. Set IACP_HOME to another folder.") from None
    if lock is None:
        raise LocalError(f"A hub already runs in {home.path()}. Stop it with `iacp stop`.")
    os.ftruncate(lock, 0)
    os.write(lock, str(os.getpid()).encode())
    return lock


def _address(database: str | None) -> str:
    """A hub that a hook starts must open the database that the last one used."""
    return database or home.read(home.HUB_FILE).get("database") or home.path("iacp.db")


def _listen(host: str, ports: list[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            return socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0]
    raise LocalError(f"Cannot listen on {host}:{ports[-1]}: {cause}. Choose another with --port or --host.")


async def _publish(hub: Hub, **whereabouts: object) -> str:
    """Write `hub.json`, with new tokens if those in it no longer work. Returns the owner's."""
    published = home.read(home.HUB_FILE)
    published.pop("restart_with", None)
    try:
        if not all([await hub.access.token(published.get(name, "")) for name in ("token", "agent_token")]):
            published["token"], published["agent_token"] = await hub.access.enrol_owner(_owner(), home.host())
    except Refusal as refusal:
        raise LocalError(refusal.detail) from None
    is_elsewhere = hub.database != home.path("iacp.db")
    home.write(home.HUB_FILE, {**published, **whereabouts, "database": hub.database if is_elsewhere else None})
    return str(published["token"])


def _owner() -> str:
    try:
        return home.as_name(getpass.getuser(), "owner")
    except (KeyError, OSError):  # A container's user may have no name.
        return "owner"
