"""The SQLite file: WAL, synced at every commit, with one connection that writes."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from iacp.store import schema
from iacp.store.reader import Reader
from iacp.store.transaction import Transaction
from iacp.store.values import Values

T = TypeVar("T")


class StoreError(Exception):
    """The database could not be opened, read or written. Nothing was changed."""


class Store:
    """`transaction`, `with_values` and `probe` belong to one thread at a time. `reader` may be used from any."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers: dict[int, sqlite3.Connection] = {}
        with _failures():
            if path.exists():
                # Read-only, because even closing a writable connection may checkpoint the file.
                with closing(self._connect("ro")) as connection:
                    schema.version_of(connection)
            self._writer = self._connect("rwc")
            self._writer.execute("PRAGMA journal_mode = WAL")
            # NORMAL could lose a grant in a power cut, and its fence would then be given out twice.
            self._writer.execute("PRAGMA synchronous = FULL")
            self._writer.execute("PRAGMA fullfsync = ON")
            self._writer.execute("PRAGMA secure_delete = FAST")
            with self._writer:
                schema.migrate(self._writer)

    def workspaces(self) -> list[str]:
        with _failures():
            return [name for (name,) in self._writer.execute("SELECT name FROM workspaces")]

    @contextmanager
    def transaction(self, workspace: str) -> Iterator[Transaction]:
        """What was written is on disk when the block ends, or is gone if it raises."""
        with _failures(), self._writer:
            yield Transaction(self._writer, workspace)

    @contextmanager
    def reader(self, workspace: str) -> Iterator[Reader]:
        """Sees only what is committed, and never waits for the writer."""
        thread = threading.get_ident()
        with _failures():
            if thread not in self._readers:
                self._readers[thread] = self._connect("ro")
            yield Reader(self._readers[thread], workspace)

    def with_values(self, use: Callable[[Values], T]) -> T:
        with _failures():
            return use(Values(self._writer))

    def probe(self) -> None:
        """Commit a real write."""
        with _failures():
            self._writer.execute("INSERT INTO probe VALUES (1, 1) ON CONFLICT DO UPDATE SET count = count + 1")
        if not self.path.exists():
            raise StoreError("its file has been deleted")

    def close(self) -> None:
        for connection in (*self._readers.values(), self._writer):
            connection.close()

    def _connect(self, mode: str) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        return sqlite3.connect(address, uri=True, timeout=1, isolation_level=None, check_same_thread=False)


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(str(error)) from error
