"""A database as the hub uses it: one connection that writes, and one more for each thread that reads."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from iacp.store.database import Connection
from iacp.store.reader import Reader
from iacp.store.transaction import Transaction
from iacp.store.values import Values

T = TypeVar("T")

# Told a workspace's name and version, and whether that is only a hint from another node.
OnNews = Callable[[str, int, bool], None]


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
        with self.failures():
            return use(Values(self.writer))

    def probe(self) -> None:
        """Commit a real write."""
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
