"""How a node learns that another has committed. A notification is only a hint, and polling is behind it."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from typing import Any

import psycopg

from iacp.store.store import OnNews

log = logging.getLogger(__name__)

POLL_EVERY = 0.5
# NOTIFY takes a lock for the whole server, so hints are sent outside the commits and no oftener than this.
HINT_EVERY = 0.01

Connection = psycopg.AsyncConnection[Any]


class Gossip:
    def __init__(self, url: str, options: dict[str, Any]) -> None:
        self._url = url
        self._options = options
        self._node = secrets.token_hex(4)
        self._unsent: dict[str, int] = {}
        self._has_news = asyncio.Event()

    def tell(self, workspace: str, version: int) -> None:
        self._unsent[workspace] = version
        self._has_news.set()

    async def run(self, on_news: OnNews) -> None:
        await asyncio.gather(self._always(self._send), self._always(lambda connection: self._hear(connection, on_news)))

    async def _send(self, connection: Connection) -> None:
        await connection.execute("SET synchronous_commit = off")
        while await self._has_news.wait():
            self._has_news.clear()
            while self._unsent:
                workspace, version = self._unsent.popitem()
                await connection.execute("SELECT pg_notify('iacp', %s)", [f"{self._node} {workspace} {version}"])
            await asyncio.sleep(HINT_EVERY)

    async def _hear(self, connection: Connection, on_news: OnNews) -> None:
        await connection.execute("LISTEN iacp")
        while True:
            for workspace, version in await (
                await connection.execute("SELECT name, version FROM workspaces")
            ).fetchall():
                on_news(workspace, version, False)
            async for notice in connection.notifies(timeout=POLL_EVERY):
                match notice.payload.split():
                    case [node, workspace, version] if node != self._node and version.isdecimal():
                        on_news(workspace, int(version), True)

    async def _always(self, use: Callable[[Connection], Awaitable[None]]) -> None:
        options: dict[str, Any] = self._options | psycopg.conninfo.conninfo_to_dict(self._url)
        while True:
            try:
                async with await Connection.connect(autocommit=True, **options) as connection:
                    await use(connection)
            except psycopg.Error as error:
                log.info("Other nodes cannot be heard: %s", type(error).__name__)
                await asyncio.sleep(POLL_EVERY)
