"""The questions that can be asked of one stored workspace."""

import sqlite3
from collections.abc import Iterator

from iacp.protocol import limits
from iacp.protocol.records import Message
from iacp.store.words import match_expression

_LAST_ID = 2**63 - 1


class Reader:
    """Lists of messages come with whether more remain: a page ends at `limit`, or at about a megabyte."""

    def __init__(self, connection: sqlite3.Connection, workspace: str) -> None:
        self._connection = connection
        self._workspace = workspace

    def counters(self) -> str | None:
        return self._text("SELECT counters FROM workspaces WHERE name = :workspace")

    def live_entries(self) -> Iterator[tuple[str, str]]:
        """The kind and the JSON of each."""
        return self._ask("SELECT kind, body FROM entries INDEXED BY live_entries WHERE workspace = :workspace AND live")

    def entry(self, kind: str, key: str) -> str | None:
        return self._text(
            "SELECT body FROM entries WHERE workspace = :workspace AND kind = :kind AND key = :key", kind=kind, key=key
        )

    def replay(self, caller: str, key: str, now: float) -> tuple[str, str] | None:
        """The fingerprint of the call that used this idempotency key, and its answer."""
        row: tuple[str, str] | None = self._ask(
            "SELECT fingerprint, answer FROM replays"
            " WHERE key = :key AND workspace = :workspace AND caller = :caller AND expires_at > :now",
            key=key,
            caller=caller,
            now=now,
        ).fetchone()
        return row

    def events(self, after: int, limit: int) -> list[tuple[int, str, str, str, str]]:
        """The number, type, time, actor and JSON data of each."""
        return self._ask(
            "SELECT seq, type, at, actor, coalesce(data, body) FROM events"
            " LEFT JOIN messages ON messages.workspace = events.workspace AND messages.id = message_id"
            " WHERE events.workspace = :workspace AND seq > :after ORDER BY seq LIMIT :limit",
            after=after,
            limit=limit,
        ).fetchall()

    def message(self, id: int) -> Message | None:
        body = self._text("SELECT body FROM messages WHERE workspace = :workspace AND id = :id", id=id)
        return Message.model_validate_json(body) if body else None

    def in_channel(self, channel: str, limit: int, before: int | None = None) -> tuple[list[Message], bool]:
        """Newest first."""
        return self._page(
            "SELECT body FROM messages WHERE workspace = :workspace AND channel = :channel AND id < :before"
            " AND NOT deleted ORDER BY id DESC",
            limit,
            channel=channel,
            before=_LAST_ID if before is None else before,
        )

    def in_thread(self, thread: int, limit: int, before: int | None = None) -> tuple[list[Message], bool]:
        """Newest first."""
        return self._page(
            "SELECT body FROM messages WHERE workspace = :workspace AND thread = :thread AND id < :before"
            " AND NOT deleted ORDER BY id DESC",
            limit,
            thread=thread,
            before=_LAST_ID if before is None else before,
        )

    def unseen_in_channel(self, reader: str, channel: str, after: int, limit: int) -> tuple[list[Message], bool]:
        """Newest first."""
        return self._page(
            "SELECT body FROM messages INDEXED BY channel_messages"
            " WHERE workspace = :workspace AND channel = :channel AND id > :after"
            f" AND {_UNSEEN} ORDER BY id DESC",
            limit,
            reader=reader,
            channel=channel,
            after=after,
        )

    def unseen_in_thread(self, reader: str, thread: int, limit: int) -> tuple[list[Message], bool]:
        """Oldest first, from the reader's own last message in the thread."""
        return self._page(
            "SELECT body FROM messages INDEXED BY thread_messages"
            " WHERE workspace = :workspace AND thread = :thread AND id > coalesce(("
            "  SELECT id FROM messages INDEXED BY thread_messages"
            "  WHERE workspace = :workspace AND thread = :thread AND sender = :reader ORDER BY id DESC LIMIT 1"
            f" ), 0) AND {_UNSEEN} ORDER BY id",
            limit,
            reader=reader,
            thread=thread,
        )

    def search(
        self, query: str, channel: str | None, limit: int, before: int | None = None
    ) -> tuple[list[Message], bool]:
        """Newest first. Ranking would have to read every match."""
        expression = match_expression(query)
        if not expression:
            return [], False
        return self._page(
            "SELECT body FROM message_words CROSS JOIN messages ON serial = message_words.rowid"
            " WHERE message_words MATCH :expression AND workspace = :workspace AND id < :before"
            " AND (:channel IS NULL OR channel = :channel) ORDER BY message_words.rowid DESC",
            limit,
            expression=expression,
            channel=channel,
            before=_LAST_ID if before is None else before,
        )

    def _ask(self, sql: str, **values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, {"workspace": self._workspace, **values})

    def _text(self, sql: str, **values: object) -> str | None:
        row = self._ask(sql, **values).fetchone()
        return str(row[0]) if row else None

    def _page(self, sql: str, limit: int, **values: object) -> tuple[list[Message], bool]:
        messages: list[Message] = []
        size = 0
        rows = self._ask(f"{sql} LIMIT :limit", limit=limit + 1, **values)
        for (body,) in rows:
            if len(messages) == limit or size > limits.PAGE_BYTES:
                rows.close()
                return messages, True
            messages.append(Message.model_validate_json(body))
            size += len(body)
        return messages, False


_UNSEEN = (
    "sender != :reader AND NOT deleted AND NOT EXISTS ("
    " SELECT 1 FROM shown WHERE shown.workspace = :workspace AND reader = :reader AND message_id = messages.id)"
)
