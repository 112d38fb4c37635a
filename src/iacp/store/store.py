"""A database as the hub uses it: one connection that writes, and one more for each thread that reads."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from iacp.store.database import Connection
from iacp.store.reader import Reader
from iacp.store.transaction import Transaction

_PUT = (
    "INSERT INTO keyed_values VALUES (:collection, :key, :value, :now + :ttl)"
    " ON CONFLICT (collection, key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at"
)
_THAT = "collection = :collection AND key = :key AND expires_at > :now"
T = TypeVar("T")

# Told a workspace's name and version, and whether that is only a hint from another node.
OnNews = Callable[[str, int, bool], None]


class Values:
    """Texts under keys, each until a time. Every method is atomic."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, collection: str, key: str) -> str | None:
        return self._run(f"SELECT value FROM keyed_values WHERE {_THAT}", collection=collection, key=key)

    def take(self, collection: str, key: str) -> str | None:
        """Of those who race for a value, one gets it."""
        return self._run(f"DELETE FROM keyed_values WHERE {_THAT} RETURNING value", collection=collection, key=key)

    def put(self, collection: str, key: str, value: str, ttl: float) -> None:
        self._run(_PUT, collection=collection, key=key, value=value, ttl=ttl)
        # More go than come, so the table shrinks without a long sweep.
        self._run(
            "DELETE FROM keyed_values WHERE (collection, key) IN"
            " (SELECT collection, key FROM keyed_values WHERE expires_at <= :now LIMIT 10)"
        )

    def put_if_absent(self, collection: str, key: str, value: str, ttl: float) -> bool:
        statement = f"{_PUT} WHERE keyed_values.expires_at <= :now RETURNING key"
        return self._run(statement, collection=collection, key=key, value=value, ttl=ttl) is not None

    def trim(self, collection: str, keep: int) -> None:
        """Beyond `keep` values, those that would expire first go."""
        self._run(
            "DELETE FROM keyed_values WHERE collection = :collection AND key IN (SELECT key FROM keyed_values"
            " WHERE collection = :collection ORDER BY expires_at DESC LIMIT :keep OFFSET :keep)",
            collection=collection,
            keep=keep,
        )

    def _run(self, statement: str, **values: object) -> str | None:
        found = self._connection.ask(statement, values)
        rows = found.fetchall() if statement.startswith("SELECT") or "RETURNING" in statement else []
        return str(rows[0][0]) if rows else None


class Store(ABC):
    """`reader` and `workspaces` may be used from any thread, and the rest from one at a time."""

    address: str
    # Whether other nodes may be writing to it.
    is_shared = False

    def __init__(self) -> None:
        self._readers: dict[int, Connection] = {}
        with self.failures():
            self.writer = self.connect(writes=True)

    @abstractmethod
    def connect(self, writes: bool) -> Connection: ...

    @abstractmethod
    def failures(self) -> AbstractContextManager[None]:
        """Turns the driver's errors into `StoreError`."""

    async def gossip(self, on_news: OnNews) -> None:  # noqa: B027
        """Until cancelled, reports what other nodes commit, and passes on each `hint`."""

    def hint(self, workspace: str, version: int) -> None:  # noqa: B027
        """Tell other nodes of a commit, soon."""

    def check_in_place(self) -> None:  # noqa: B027
        """Raises if a write would succeed, and yet not be there for the next hub."""

    def workspaces(self) -> list[str]:
        with self.failures():
            return [name for (name,) in self._reading().ask("SELECT name FROM workspaces", {}).fetchall()]

    @contextmanager
    def transaction(self, workspace: str) -> Iterator[Transaction]:
        """What was written is on disk when the block ends, or is gone if it raises anything but `StoreLost`."""
        with self.failures():
            try:
                transaction = Transaction(self.writer, workspace, self.failures)
                yield transaction
                if transaction.has_written:
                    self.check_in_place()
                    transaction.flush()
                    self.writer.commit()
            finally:
                self.writer.rollback()

    @contextmanager
    def reader(self, workspace: str) -> Iterator[Reader]:
        """Sees only what is committed, and never waits for the writer."""
        with self.failures():
            yield Reader(self._reading(), workspace)

    def with_values(self, use: Callable[[Values], T]) -> T:
        self.check_in_place()
        with self.failures():
            return use(Values(self.writer))

    def probe(self) -> None:
        """Commit a real write."""
        self.check_in_place()
        with self.failures():
            self.writer.ask(
                "INSERT INTO probe VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET count = probe.count + 1", {}
            )

    def close(self) -> None:
        for connection in (*self._readers.values(), self.writer):
            connection.close()

    def _reading(self) -> Connection:
        if (thread := threading.get_ident()) not in self._readers:
            self._readers[thread] = self.connect(writes=False)
        return self._readers[thread]
