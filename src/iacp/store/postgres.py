"""PostgreSQL, which any number of nodes share. A batch has its workspace alone by locking that one row."""

import asyncio
import logging
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from pydantic_core import to_json

from iacp.store.database import TABLES, Lock, Row, Rows, StoreError, StoreLost, check_version, migrations
from iacp.store.store import OnNews, Store
from iacp.store.words import Phrase

MIGRATIONS = migrations("postgres")

# A dead peer is noticed in seconds, and not in the operating system's hours.
_CONNECTING: dict[str, Any] = {
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 1,
    "keepalives_count": 5,
    "tcp_user_timeout": 10_000,
    "client_encoding": "UTF8",
    "fallback_application_name": "iacp",
}
# A node that is paused while it holds a workspace must not hold up the others for long.
_SESSION = """
SET idle_in_transaction_session_timeout = '3s'; SET lock_timeout = '5s'; SET statement_timeout = '15s'; SET jit = off;
SET default_transaction_isolation = 'read committed';
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""
_UNHURRIED = (
    "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0"
)
_NOW = "extract(epoch FROM clock_timestamp())::float8"
# The outer query reads the clock only once the inner one has the lock.
_LOCK = f"SELECT version, counters, {_NOW} FROM (SELECT * FROM workspaces WHERE name = %s FOR UPDATE) AS locked"
_KINDS = {str: "text", int: "bigint", float: "float8"}
_LONGEST_LEXEME = 200
log = logging.getLogger(__name__)

POLL_EVERY = 0.5
# NOTIFY takes a lock for the whole server, so hints are sent outside the commits and no oftener than this.
HINT_EVERY = 0.01

Connection = psycopg.AsyncConnection[Any]


class Primary:
    """Of the URL's hosts, the one that takes writes.

    `term` rises whenever that may have become another. Each connection is then made anew at its next use, or reads
    would go on being answered by a server that has been left behind.
    """

    def __init__(self, url: str, only_reads: bool) -> None:
        given: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(url)
        # A backup may be taken from a standby, by naming it alone.
        wanted = "any" if only_reads and "," not in given.get("host", "") else "read-write"
        self.options: dict[str, Any] = _CONNECTING | {"target_session_attrs": wanted} | given
        self.term = 0


class PostgresStore(Store):
    is_shared = True

    def __init__(self, url: str, only_reads: bool = False) -> None:
        self.address = url
        self._only_reads = only_reads
        with self.failures():
            self._primary = Primary(url, only_reads)
        self._gossip = Gossip(self._primary)
        super().__init__()

    def connect(self, writes: bool) -> "PostgresConnection":
        connection = PostgresConnection(self._primary, writes)
        if writes:
            connection.migrate(self._only_reads)
        return connection

    @contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
                self._primary.term += 1
            # Only the first line, since the rest may quote a row.
            cause = str(error).partition("\n")[0]
            is_lost = isinstance(error, psycopg.OperationalError | psycopg.errors.IdleInTransactionSessionTimeout)
            raise (StoreLost if is_lost and not isinstance(error, psycopg.errors.DiskFull) else StoreError)(
                cause
            ) from None

    async def gossip(self, on_news: OnNews) -> None:
        await self._gossip.run(on_news)

    def hint(self, workspace: str, version: int) -> None:
        self._gossip.tell(workspace, version)


class PostgresConnection:
    """It connects again when it has to, but never within a transaction."""

    def __init__(self, primary: Primary, writes: bool) -> None:
        self._primary = primary
        self._writes = writes
        self._has_begun = False
        self._connect()

    def ask(self, sql: str, values: Mapping[str, object]) -> Rows:
        if self._has_begun:
            return self.raw.execute(_rewritten(sql), values)
        return self._afresh(_rewritten(sql), values, may_repeat=sql.startswith(("SELECT", "WITH", "INSERT INTO probe")))

    def insert(self, tables: Mapping[str, Sequence[Row]]) -> None:
        """In one statement, with one value for each table."""
        self.raw.execute(_inserting(*tables), [to_json(rows).decode() for rows in tables.values()])

    def searching(self, phrases: list[Phrase], conditions: str) -> tuple[str, dict[str, object]]:
        lexemes = [
            f"'{word[:_LONGEST_LEXEME]}'{':*' * (is_prefix and index == words.count(' '))}"
            for words, is_prefix in phrases
            for index, word in enumerate(words.split())
        ]
        sql = (
            "SELECT body FROM messages WHERE lexemes @@ cast(:lexemes AS tsquery)"
            f" AND ' ' || words || ' ' LIKE ALL (:patterns) AND {conditions} ORDER BY id DESC"
        )
        patterns = [f"% {words}{'' if is_prefix else ' '}%" for words, is_prefix in phrases]
        return sql, {"lexemes": " & ".join(lexemes), "patterns": patterns}

    def unindex(self, workspace: str, ids: list[int]) -> None:
        """Its words are in the message's own row."""

    def lock(self, workspace: str) -> Lock:
        self.begin()
        if (row := self.raw.execute(_LOCK, [workspace]).fetchone()) is None:
            self.raw.execute("INSERT INTO workspaces VALUES (%s, 0, '{}') ON CONFLICT DO NOTHING", [workspace])
            (row,) = self.raw.execute(_LOCK, [workspace])
        return Lock(*row)

    def begin(self) -> None:
        if not self._has_begun:
            self._afresh("BEGIN", None, may_repeat=True)
            self._has_begun = True

    def snapshot(self) -> None:
        self.begin()
        self.raw.execute(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {_UNHURRIED}")

    def scan(self, sql: str) -> Iterator[Row]:
        return self.raw.cursor().stream(sql)

    def commit(self) -> None:
        if self.raw.info.transaction_status != TransactionStatus.INTRANS:
            raise StoreLost("the transaction was aborted")
        self.raw.commit()

    def rollback(self) -> None:
        self._has_begun = False
        with suppress(psycopg.Error):  # A connection that is gone has rolled back.
            self.raw.rollback()

    def close(self) -> None:
        self.raw.close()

    def migrate(self, only_reads: bool) -> None:
        """Nodes that start together take turns, and all but the first find nothing to do."""
        with self.raw.transaction():
            self.raw.execute(f"{_UNHURRIED}; SELECT pg_advisory_xact_lock(hashtext('iacp ' || current_schema()))")
            if self.raw.info.parameter_status("server_encoding") != "UTF8":
                raise StoreError("its encoding is not UTF8")
            ((is_ours,),) = self.raw.execute("SELECT to_regclass('iacp_schema') IS NOT NULL")
            ((done,),) = self.raw.execute("SELECT max(version) FROM iacp_schema" if is_ours else "SELECT 0")
            check_version(done, MIGRATIONS)
            if only_reads and done != len(MIGRATIONS):
                raise StoreError("it is empty, or an older IACP wrote it; run the hub on it once")
            for number, script in enumerate(MIGRATIONS[done:], start=done + 1):
                self.raw.execute(f"CREATE TABLE IF NOT EXISTS iacp_schema (version INTEGER PRIMARY KEY); {script}")
                self.raw.execute("INSERT INTO iacp_schema VALUES (%s)", [number])

    def _afresh(self, sql: str, values: Mapping[str, object] | None, may_repeat: bool) -> Rows:
        """The server may have restarted or failed over since this connection was last used."""
        if self.raw.closed or self._term != self._primary.term:
            self.raw.close()
            self._connect()
        try:
            return self.raw.execute(sql, values)
        except psycopg.OperationalError:
            if not (may_repeat and self.raw.closed):
                raise
        return self._afresh(sql, values, may_repeat=False)

    def _connect(self) -> None:
        term = self._primary.term
        connection: psycopg.Connection[Any] = psycopg.connect(autocommit=True, **self._primary.options)
        connection.execute(_SESSION)
        if self._writes:
            self._primary.term = term = self._primary.term + 1
        self.raw, self._term = connection, term


@cache
def _rewritten(sql: str) -> str:
    portable = re.sub(r" IN (:\w+)", r" = ANY (\1)", re.sub(r" INDEXED BY \w+", "", sql))
    return re.sub(r":(\w+)", lambda found: _NOW if found[1] == "now" else f"%({found[1]})s", portable)


@cache
def _inserting(*names: str) -> str:
    def statement(name: str) -> str:
        table = TABLES[name]
        values = [f"(given ->> {index})::{_KINDS[kind]}" for index, kind in enumerate(table.columns.values())]
        if name == "messages":
            words = f"given ->> {len(values)}"
            lexemes = f"SELECT left(word, {_LONGEST_LEXEME}) FROM unnest(string_to_array({words}, ' ')) AS word"
            values += [words, f"array_to_tsvector(ARRAY({lexemes}))"]
            table = table._replace(columns=table.columns | {"words": str, "lexemes": str})
        return (
            f"INSERT INTO {name} ({', '.join(table.columns)}) SELECT {', '.join(values)}"
            f" FROM jsonb_array_elements(%s::jsonb) AS listed (given){table.on_conflict}"
        )

    return f"WITH {', '.join(f'into_{name} AS ({statement(name)})' for name in names)} SELECT"


class Gossip:
    """How a node learns that another has committed. A notification is only a hint, and polling is behind it."""

    def __init__(self, primary: Primary) -> None:
        self._primary = primary
        self._node = secrets.token_hex(4)
        self._unsent: dict[str, int] = {}
        self._has_news = asyncio.Event()

    def tell(self, workspace: str, version: int) -> None:
        self._unsent[workspace] = version
        self._has_news.set()

    async def run(self, on_news: OnNews) -> None:
        await asyncio.gather(self._always(self._send), self._always(partial(self._hear, on_news)))

    async def _send(self, connection: Connection, term: int) -> None:
        await connection.execute("SET synchronous_commit = off")
        while await self._has_news.wait() and term == self._primary.term:
            self._has_news.clear()
            while self._unsent:
                workspace, version = self._unsent.popitem()
                await connection.execute("SELECT pg_notify('iacp', %s)", [f"{self._node} {workspace} {version}"])
            await asyncio.sleep(HINT_EVERY)

    async def _hear(self, on_news: OnNews, connection: Connection, term: int) -> None:
        await connection.execute("LISTEN iacp")
        while term == self._primary.term:
            for workspace, version in await (
                await connection.execute("SELECT name, version FROM workspaces")
            ).fetchall():
                on_news(workspace, version, False)
            async for notice in connection.notifies(timeout=POLL_EVERY):
                match notice.payload.split():
                    case [node, workspace, version] if node != self._node and version.isdecimal():
                        on_news(workspace, int(version), True)

    async def _always(self, use: Callable[[Connection, int], Awaitable[None]]) -> None:
        while True:
            term = self._primary.term
            try:
                async with await Connection.connect(autocommit=True, **self._primary.options) as connection:
                    await use(connection, term)
            except psycopg.Error as error:
                log.info("Other nodes cannot be heard: %s", type(error).__name__)
                await asyncio.sleep(POLL_EVERY)
