"""The little in which SQLite and PostgreSQL differ.

Queries are written once, with `:named` values. Each connection rewrites three things for its own database:
`INDEXED BY index`, `IN :values` for a list, and `:now` for the seconds on the database's clock.
"""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple, Protocol

from iacp.store.words import Phrase

Row = tuple[Any, ...]


class StoreError(Exception):
    """The database could not be opened, read or written. Nothing was changed."""


class StoreLost(StoreError):
    """The database could not be reached, or stopped answering. If it was committing, that may have happened."""


class Table(NamedTuple):
    """Each column's name and kind. A row replaces the one that agrees with it in the first `keys` columns."""

    columns: dict[str, type]
    keys: int = 0

    @property
    def on_conflict(self) -> str:
        names = list(self.columns)
        changes = ", ".join(f"{name} = excluded.{name}" for name in names[self.keys :])
        action = f"UPDATE SET {changes}" if changes else "NOTHING"
        return f" ON CONFLICT ({', '.join(names[: self.keys])}) DO {action}" if self.keys else ""


def _table(keys: int, **columns: type) -> Table:
    return Table(columns, keys)


# A row of `messages` has one more value than it has columns here: the words by which it is found.
TABLES = {
    "workspaces": _table(1, name=str, version=int, counters=str),
    "entries": _table(3, workspace=str, kind=str, key=str, live=int, version=int, closed_at=float, body=str),
    "messages": _table(
        2, workspace=str, id=int, channel=str, thread=int, sender=str, written_at=float, deleted=int, body=str
    ),
    "events": _table(0, workspace=str, seq=int, type=str, at=str, actor=str, data=str, message_id=int),
    "shown": _table(3, workspace=str, message_id=int, reader=str),
    "replays": _table(3, key=str, workspace=str, caller=str, fingerprint=str, answer=str, expires_at=float),
    "spans": _table(0, workspace=str, kind=str, agent=str, label=str, began=float, ended=float, outcome=str),
    "keyed_values": _table(2, collection=str, key=str, value=str, expires_at=float),
}


class Rows(Protocol):
    def __iter__(self) -> Iterator[Any]: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def close(self) -> None: ...


class Lock(NamedTuple):
    """A workspace as other nodes have left it, and the time on the database's clock once it was locked."""

    version: int
    counters: str
    now: float


class Connection(Protocol):
    """Outside a transaction, each statement commits by itself."""

    def ask(self, sql: str, values: Mapping[str, object]) -> Rows: ...

    def insert(self, tables: Mapping[str, Sequence[Row]]) -> None: ...

    def searching(self, phrases: list[Phrase], conditions: str) -> tuple[str, dict[str, object]]:
        """A query for the `body` of each message with all these, newest first, and its values."""

    def unindex(self, workspace: str, ids: list[int]) -> None:
        """Called before these messages are replaced or dropped."""

    def lock(self, workspace: str) -> Lock | None:
        """Begin a transaction that has the workspace alone. None where this process is the only writer."""

    def begin(self) -> None:
        """Unless it has begun."""

    def snapshot(self) -> None:
        """Begin a transaction that reads the database as it is now."""

    def scan(self, sql: str) -> Iterator[Row]:
        """For more rows than memory should hold."""

    def commit(self) -> None: ...

    def rollback(self) -> None: ...

    def close(self) -> None: ...


def migrations(database: str) -> list[str]:
    scripts = sorted((files("iacp.store") / "migrations" / database).iterdir(), key=lambda script: script.name)
    return [script.read_text(encoding="utf-8") for script in scripts if script.name.endswith(".sql")]


def check_version(stored: int, known: list[str]) -> None:
    if stored > len(known):
        raise StoreError(f"a newer IACP wrote it (schema {stored}; this one knows {len(known)}), so upgrade IACP")
