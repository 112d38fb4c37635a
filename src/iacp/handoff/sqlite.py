"""The default store: py-key-value's interface on one SQLite file, which several processes may share."""

import asyncio
import json
import sqlite3
import threading
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, SupportsFloat

from key_value.aio._utils.managed_entry import ManagedEntry
from key_value.aio.stores.base import BaseEnumerateKeysStore

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS entries (
    collection TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, expires_at REAL NOT NULL,
    PRIMARY KEY (collection, key)
);
CREATE INDEX IF NOT EXISTS entries_by_expiry ON entries (expires_at);
"""
_PUT = """
INSERT INTO entries VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at
"""
_SWEEP_EVERY = 600
_NEVER = float("inf")


class SqliteStore(BaseEnumerateKeysStore):
    """The file is made at first use, and only its owner can read it."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(stable_api=True)
        self.path = Path(path).absolute()
        self._using = threading.Lock()
        self._swept_at = 0.0

    async def put_if_absent(self, key: str, value: Mapping[str, Any], *, collection: str, ttl: SupportsFloat) -> bool:
        now = time.time()
        row = collection, key, json.dumps(value), now + float(ttl)
        return bool(await self._run(f"{_PUT} WHERE entries.expires_at <= ? RETURNING 1", *row, now))

    async def _get_managed_entry(self, *, collection: str, key: str) -> ManagedEntry | None:
        query = "SELECT value, expires_at FROM entries WHERE collection = ? AND key = ?"
        for value, until in await self._run(query, collection, key):
            expires_at = None if until == _NEVER else datetime.fromtimestamp(until, UTC)
            return ManagedEntry(value=json.loads(value), expires_at=expires_at)
        return None

    async def _put_managed_entry(self, *, collection: str, key: str, managed_entry: ManagedEntry) -> None:
        until = managed_entry.expires_at.timestamp() if managed_entry.expires_at else _NEVER
        await self._run(_PUT, collection, key, managed_entry.value_as_json, until)
        if (now := time.time()) - self._swept_at > _SWEEP_EVERY:
            self._swept_at = now
            await self._run("DELETE FROM entries WHERE expires_at <= ?", now)

    async def _delete_managed_entry(self, *, key: str, collection: str) -> bool:
        return bool(
            await self._run("DELETE FROM entries WHERE collection = ? AND key = ? RETURNING 1", collection, key)
        )

    async def _get_collection_keys(self, *, collection: str, limit: int | None = None) -> list[str]:
        query = "SELECT key FROM entries WHERE collection = ? AND expires_at > ? ORDER BY expires_at DESC LIMIT ?"
        return [key for (key,) in await self._run(query, collection, time.time(), limit or 10_000)]

    async def _run(self, statement: str, *values: object) -> list[Any]:
        def run() -> list[Any]:
            with self._using:
                return self._connection.execute(statement, values).fetchall()

        return await asyncio.to_thread(run)

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch(mode=0o600)
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript(_SCHEMA)
        return connection
