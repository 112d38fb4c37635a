"""The changes that can be made to one stored workspace."""

import sqlite3

from iacp.protocol.insights import Span
from iacp.protocol.records import Message
from iacp.store.reader import Reader
from iacp.store.words import words


class Transaction(Reader):
    """Reads see its own writes. It begins at the first write, so a batch that only reads costs no commit."""

    FAILURES = sqlite3.Error

    @property
    def has_written(self) -> bool:
        return self._connection.in_transaction

    def put_counters(self, counters: str) -> None:
        self._write(
            "INSERT INTO workspaces VALUES (?, ?) ON CONFLICT DO UPDATE SET counters = excluded.counters", counters
        )

    def put_entry(self, kind: str, key: str, live: bool, body: str) -> None:
        self._write(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET live = excluded.live, body = excluded.body",
            *(kind, key, live, body),
        )

    def add_event(self, seq: int, type: str, at: str, actor: str, about: str | Message) -> None:
        """`about` is the record's JSON, or a message that is stored already."""
        data, message_id = (about, None) if isinstance(about, str) else (None, about.id)
        self._write("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", seq, type, at, actor, data, message_id)

    def add_message(self, message: Message, searchable: bool) -> None:
        self._write(
            "INSERT INTO messages (workspace, id, channel, thread, sender, body) VALUES (?, ?, ?, ?, ?, ?)",
            *(message.id, message.channel, message.thread, message.sender, message.model_dump_json()),
        )
        if searchable:
            self._connection.execute(
                "INSERT INTO message_words (rowid, words) VALUES (last_insert_rowid(), ?)",
                [" ".join(words(message.text))],
            )

    def replace_message(self, message: Message, searchable: bool) -> None:
        """Nobody has been shown its new text."""
        old = self.message(message.id)
        that = "WHERE workspace = ?1 AND id = ?2"
        self._write(
            f"UPDATE messages SET body = ?3, deleted = ?4 {that}",
            message.id,
            message.model_dump_json(),
            message.deleted,
        )
        self._write("DELETE FROM shown WHERE workspace = ? AND message_id = ?", message.id)
        if searchable and old:
            # The index keeps no text, so it is told which words to forget.
            index = "INSERT INTO message_words (message_words, rowid, words) SELECT ?3, serial, ?4 FROM messages"
            self._write(f"{index} {that}", message.id, "delete", " ".join(words(old.text)))
            self._write(f"{index} {that}", message.id, None, " ".join(words(message.text)))

    def add_span(self, span: Span) -> None:
        self._write("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)", *span)

    def add_shown(self, reader: str, message_id: int) -> None:
        self._write("INSERT INTO shown VALUES (?, ?, ?) ON CONFLICT DO NOTHING", reader, message_id)

    def put_replay(self, caller: str, key: str, fingerprint: str, answer: str, expires_at: float) -> None:
        self._write(
            "INSERT OR REPLACE INTO replays (workspace, caller, key, fingerprint, answer, expires_at)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            *(caller, key, fingerprint, answer, expires_at),
        )

    def drop_replays(self, expired_by: float, limit: int) -> None:
        self._connection.execute(
            "DELETE FROM replays WHERE rowid IN (SELECT rowid FROM replays WHERE expires_at <= ? LIMIT ?)",
            (expired_by, limit),
        )

    def _write(self, sql: str, *values: object) -> None:
        if not self.has_written:
            self._connection.execute("BEGIN IMMEDIATE")
        self._connection.execute(sql, (self._workspace, *values))
