"""What one process at a time may do with a data folder: open its hub, publish it, and restore it."""

import getpass
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar

import uvloop

from iacp.hub import backups
from iacp.hub.config import ConfigFile
from iacp.hub.hub import Hub
from iacp.local import autostart, home
from iacp.local.home import LocalError
from iacp.protocol.errors import Refusal
from iacp.protocol.operations import Call
from iacp.protocol.records import Record
from iacp.store.addresses import open_store, without_secrets
from iacp.store.database import StoreError

A = TypeVar("A", bound=Record)


@asynccontextmanager
async def open_hub(database: str | None, check_room_to_wait: Callable[[], None] = lambda: None) -> AsyncIterator[Hub]:
    lock, address = _lock_the_folder(), _address(database)
    config = ConfigFile(Path(home.path("iacp.toml")))
    if problem := config.current().policy.problem:
        raise LocalError(problem)
    try:
        hub = Hub(open_store(address), config, check_room_to_wait)
    except (StoreError, ValueError) as error:
        cause = str(error) if isinstance(error, StoreError) else "a record in it is damaged"
        raise LocalError(f"Cannot open {without_secrets(address)}: {cause}.") from None
    try:
        yield hub
    finally:
        await hub.close()
        os.close(lock)


async def publish(hub: Hub, **whereabouts: object) -> str:
    """Write `hub.json`, with new tokens if those in it no longer work. Returns the operator's."""
    published = home.read(home.HUB_FILE)
    published.pop("restart_with", None)
    try:
        if not all([await hub.access.token(published.get(name, "")) for name in ("token", "agent_token")]):
            published["token"], published["agent_token"] = await hub.access.enrol_operator(_user_name(), home.host())
    except Refusal as refusal:
        raise LocalError(refusal.detail) from None
    is_elsewhere = hub.database != home.path("iacp.db")
    home.write(home.HUB_FILE, {**published, **whereabouts, "database": hub.database if is_elsewhere else None})
    return str(published["token"])


def call_as_operator(call: Call[A]) -> A:
    """Run one call against the data folder of a hub that is not running."""

    async def run() -> A:
        async with open_hub(None) as hub:
            token = await publish(hub)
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


def _lock_the_folder() -> int:
    try:
        lock = autostart.take_lock(autostart.HUB_LOCK)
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


def _user_name() -> str:
    try:
        return home.as_name(getpass.getuser(), "owner")
    except (KeyError, OSError):  # A container's user may have no name.
        return "owner"
