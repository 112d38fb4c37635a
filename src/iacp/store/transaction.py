"""The changes that can be made to one stored workspace. They are gathered, and written in bulk."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from contextlib import AbstractContextManager

from iacp.protocol.answers import Span
from iacp.protocol.records import Message
from iacp.store.database import Connection, Row, Rows
from iacp.store.reader import Reader, indexable
from iacp.store.words import words_of


class Transaction(Reader):
    """Reads see its own writes. A batch that writes nothing costs no commit.

    `version` is that of the commit that it will make. `failures` turns the driver's errors into `StoreError`.
    """

    def __init__(
        self, connection: Connection, workspace: str, failures: Callable[[], AbstractContextManager[None]]
    ) -> None:
        super().__init__(connection, workspace)
        self.lock = connection.lock(workspace)
        self.version = 0
        self.has_written = False
        self._failures = failures
        self._pending: defaultdict[str, dict[Hashable, Row]] = defaultdict(dict)
        self._replays: dict[tuple[str, str], tuple[str, str]] = {}

    def entry(self, kind: str, key: str) -> str | None:
        row = self._pending["entries"].get((kind, key))
        return row[-1] if row else super().entry(kind, key)

    def load_replays(self, keys: Collection[str], now: float) -> None:
        """For a whole batch at once."""
        if keys:
            rows = self._ask(
                "SELECT caller, key, fingerprint, answer FROM replays"
                " WHERE key IN :keys AND workspace = :workspace AND expires_at > :at",
                keys=list(keys),
                at=now,
            )
            self._replays = {(caller, key): (fingerprint, answer) for caller, key, fingerprint, answer in rows}

    def replay(self, caller: str, key: str) -> tuple[str, str] | None:
        """The fingerprint of the call that used this idempotency key, and its answer."""
        return self._replays.get((caller, key))

    def put_replay(self, caller: str, key: str, fingerprint: str, answer: str, expires_at: float) -> None:
        self._replays[caller, key] = fingerprint, answer
        self._put("replays", (caller, key), key, self._workspace, caller, fingerprint, answer, expires_at)

    def move_replays(self, seconds: float) -> None:
        self.change("UPDATE replays SET expires_at = expires_at + :by WHERE workspace = :workspace", by=seconds)

    def put_counters(self, counters: str) -> None:
        self._put("workspaces", None, self._workspace, self.version, counters)

    def put_entry(self, kind: str, key: str, live: bool, closed_at: float | None, body: str) -> None:
        self._put(
            "entries", (kind, key), self._workspace, kind, indexable(key), int(live), self.version, closed_at, body
        )

    def add_event(self, seq: int, type: str, at: str, actor: str, about: str | Message) -> None:
        """`about` is the record's JSON, or a message that is stored as such."""
        data, message_id = (about, None) if isinstance(about, str) else (None, about.id)
        self._put("events", seq, self._workspace, seq, type, at, actor, data, message_id)

    def put_message(self, message: Message) -> None:
        if message.revision:
            # Nobody has been shown its new text.
            self.change("DELETE FROM shown WHERE workspace = :workspace AND message_id = :id", id=message.id)
            self.unindex([message.id])
        self._put("messages", message.id, *message_row(self._workspace, message))

    def add_span(self, span: Span) -> None:
        self._put("spans", len(self._pending["spans"]), self._workspace, *span)

    def add_shown(self, reader: str, message_id: int) -> None:
        self._put("shown", (reader, message_id), self._workspace, message_id, reader)

    def change(self, sql: str, **values: object) -> list[Row]:
        """One statement, at once. Gives what it returns, if it has `RETURNING`."""
        self._connection.begin()
        rows = self._ask(sql, **values)
        changed = rows.fetchall() if "RETURNING" in sql else []
        self.has_written |= bool(changed) or "RETURNING" not in sql
        return changed

    def select(self, sql: str, **values: object) -> list[Row]:
        return self._ask(sql, **values).fetchall()

    def unindex(self, ids: list[int]) -> None:
        self._connection.begin()
        self._connection.unindex(self._workspace, ids)

    def flush(self) -> None:
        if tables := {name: list(rows.values()) for name, rows in self._pending.items() if rows}:
            self._connection.begin()
            self._connection.insert(tables)
            self._pending.clear()

    def _put(self, table: str, identity: Hashable, *row: object) -> None:
        self.has_written = True
        self._pending[table][identity] = row

    def _ask(self, sql: str, **values: object) -> Rows:
        # A rule may be reading, and must not take the database's failure for one of its own.
        with self._failures():
            if (self._pending["messages"] or self._pending["shown"]) and ("messages" in sql or "shown" in sql):
                self.flush()
            return super()._ask(sql, **values)


def message_row(workspace: str, message: Message) -> Row:
    written_at = (message.edited_at or message.at).timestamp()
    facts = message.id, message.channel, message.thread, message.sender, written_at, int(message.deleted)
    return workspace, *facts, message.model_dump_json(), words_of(message)
