"""An SQLite file: WAL, synced at every commit, with one process and one connection that writes."""

import json
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path

from iacp.protocol.records import Message
from iacp.store.database import TABLES, Row, Rows, StoreError, check_version, migrations
from iacp.store.ownership import Ownership
from iacp.store.store import Store
from iacp.store.words import Phrase, words_of

APPLICATION_ID = int.from_bytes(b"IACP")
MIGRATIONS = migrations("sqlite")
# The first with STRICT tables.
OLDEST_SQLITE = (3, 37)


class SqliteStore(Store):
    def __init__(self, path: Path, only_reads: bool = False) -> None:
        _check_library()
        self.path = path.absolute()
        self.address = str(self.path)
        self._only_reads = only_reads
        self._ownership = None if only_reads else Ownership(self.path)
        try:
            super().__init__()
        except StoreError:
            self._disown()
            raise
        if self._ownership:
            self._ownership.note_files()

    def connect(self, writes: bool) -> "SqliteConnection":
        if not writes:
            # Another hub's database may have taken this one's name.
            self.check_in_place()
            return SqliteConnection(self._open("ro"))
        if self.path.exists() or self._only_reads:
            # Read-only, because even closing a writable connection may checkpoint the file.
            with closing(self._open("ro")) as connection:
                version = _version_of(connection)
            if self._only_reads:
                if version != len(MIGRATIONS):
                    raise StoreError("it is empty, or an older IACP wrote it; run the hub on it once")
                return self.connect(writes=False)
        writer = self._open("rwc")
        # NORMAL could lose a grant in a power cut, and its fence would then be given out twice.
        writer.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST;"
            "PRAGMA journal_size_limit = 8388608"
        )
        with writer:
            _migrate(writer)
        return SqliteConnection(writer)

    @contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    def check_in_place(self) -> None:
        if self._ownership:
            self._ownership.check()

    def close(self) -> None:
        super().close()
        self._disown()

    def _disown(self) -> None:
        if self._ownership:
            self._ownership.close()

    def _open(self, mode: str) -> sqlite3.Connection:
        address = f"{self.path.as_uri()}?mode={mode}"
        return sqlite3.connect(address, uri=True, timeout=1, isolation_level=None, check_same_thread=False)


class SqliteConnection:
    def __init__(self, raw: sqlite3.Connection) -> None:
        self.raw = raw

    def ask(self, sql: str, values: Mapping[str, object]) -> Rows:
        if " IN :" in sql:
            values = {name: json.dumps(value) if isinstance(value, list) else value for name, value in values.items()}
        return self.raw.execute(_rewritten(sql), values)

    def insert(self, tables: Mapping[str, Sequence[Row]]) -> None:
        for name, rows in tables.items():
            if name != "messages":
                # Not `executemany`, which would wait for the interpreter's lock again after every row.
                for chunk in _in_chunks(rows):
                    self.raw.execute(_inserting(name, len(chunk)), list(chain.from_iterable(chunk)))
                continue
            for *row, words in rows:
                (serial,) = self.raw.execute(f"{_inserting(name, 1)} RETURNING serial", row).fetchone()
                if words:
                    self.raw.execute("INSERT INTO message_words (rowid, words) VALUES (?, ?)", (serial, words))

    def searching(self, phrases: list[Phrase], conditions: str) -> tuple[str, dict[str, object]]:
        sql = (
            "SELECT body FROM message_words CROSS JOIN messages ON serial = message_words.rowid"
            f" WHERE message_words MATCH :expression AND {conditions} ORDER BY message_words.rowid DESC"
        )
        return sql, {"expression": " ".join(f'"{words}"{"*" * is_prefix}' for words, is_prefix in phrases)}

    def unindex(self, workspace: str, ids: list[int]) -> None:
        """The index keeps no text, so it is told which words to forget."""
        query = "SELECT serial, body FROM messages WHERE workspace = :workspace AND id IN :ids"
        for serial, body in self.ask(query, {"workspace": workspace, "ids": ids}).fetchall():
            if words := words_of(Message.model_validate_json(body)):
                forget = "INSERT INTO message_words (message_words, rowid, words) VALUES ('delete', ?, ?)"
                self.raw.execute(forget, (serial, words))

    def lock(self, workspace: str) -> None:
        return None

    def begin(self) -> None:
        if not self.raw.in_transaction:
            self.raw.execute("BEGIN IMMEDIATE")

    def snapshot(self) -> None:
        self.raw.execute("BEGIN")

    def scan(self, sql: str) -> Iterator[Row]:
        return self.raw.execute(sql)

    def commit(self) -> None:
        self.raw.commit()

    def rollback(self) -> None:
        self.raw.rollback()

    def close(self) -> None:
        self.raw.close()


@cache
def _rewritten(sql: str) -> str:
    listed = re.sub(r" IN (:\w+)", r" IN (SELECT value FROM json_each(\1))", sql)
    return listed.replace(":now", "((julianday('now') - 2440587.5) * 86400)")


@cache
def _inserting(name: str, rows: int) -> str:
    columns = TABLES[name].columns
    values = ", ".join([f"({', '.join('?' * len(columns))})"] * rows)
    return f"INSERT INTO {name} ({', '.join(columns)}) VALUES {values}{TABLES[name].on_conflict}"


def _in_chunks(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Of few sizes, so that each statement stays prepared."""
    start = 0
    while left := len(rows) - start:
        size = min(256, 1 << left.bit_length() - 1)
        yield rows[start : start + size]
        start += size


def _check_library() -> None:
    """Or the hub would fail with a syntax error, at its start or at some later call."""
    needed = f"IACP needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, with FTS5 and JSON"
    step = "Install IACP with another Python"
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StoreError(f"{needed}, and this Python has {sqlite3.sqlite_version}. {step}")
    try:
        with closing(sqlite3.connect(":memory:")) as trial:
            trial.executescript("CREATE VIRTUAL TABLE words USING fts5 (word); SELECT * FROM json_each('[]')")
    except sqlite3.Error as error:
        raise StoreError(f"{needed}, and this Python's says: {error}. {step}") from None


def _version_of(connection: sqlite3.Connection) -> int:
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    (tables,) = connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()
    if tables and application != APPLICATION_ID:
        raise StoreError("it belongs to another program")
    check_version(version, MIGRATIONS)
    return int(version)


def _migrate(connection: sqlite3.Connection) -> None:
    """Each migration commits together with its number."""
    done = _version_of(connection)
    for number, script in enumerate(MIGRATIONS[done:], start=done + 1):
        connection.executescript(
            f"BEGIN IMMEDIATE; {script};"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}; COMMIT;"
        )
