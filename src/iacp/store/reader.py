"""The questions that can be asked of one stored workspace."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import closing
from datetime import datetime
from math import inf

from iacp.protocol import limits
from iacp.protocol.answers import Span
from iacp.protocol.records import Message
from iacp.store.database import Connection, Rows
from iacp.store.words import phrases

_LAST_ID = 2**63 - 1


class Reader:
    """Lists of messages come with whether more remain: a page ends at `limit`, or at about a megabyte."""

    def __init__(self, connection: Connection, workspace: str) -> None:
        self._connection = connection
        self._workspace = workspace

    def counters(self) -> str | None:
        return self._text("SELECT counters FROM workspaces WHERE name = :workspace")

    def live_entries(self) -> Iterable[tuple[str, str]]:
        """The kind and the JSON of each."""
        return self._ask(
            "SELECT kind, body FROM entries INDEXED BY live_entries WHERE workspace = :workspace AND live = 1"
        )

    def entries_since(self, version: int) -> Iterable[tuple[str, str]]:
        return self._ask(
            "SELECT kind, body FROM entries WHERE workspace = :workspace AND version > :version", version=version
        )

    def entry(self, kind: str, key: str) -> str | None:
        return self._text(
            "SELECT body FROM entries WHERE workspace = :workspace AND kind = :kind AND key = :key",
            kind=kind,
            key=indexable(key),
        )

    def events(self, after: int, limit: int, size: float = inf) -> list[tuple[int, str, str, str, str]]:
        """The number, type, time, actor and JSON data of each, until their data is longer than `size`."""
        events = []
        rows = self._ask(
            "SELECT seq, type, at, actor, coalesce(data, body) FROM events"
            " LEFT JOIN messages ON messages.workspace = events.workspace AND messages.id = message_id"
            " WHERE events.workspace = :workspace AND seq > :after ORDER BY seq LIMIT :limit",
            after=after,
            limit=limit,
        )
        with closing(rows):
            for row in rows:
                events.append(row)
                if (size := size - len(row[-1])) < 0:
                    break
        return events

    def latest_events(
        self, types: Collection[str], since: datetime, until: datetime, limit: int
    ) -> list[tuple[str, str, str, str]]:
        """The type, time, actor and JSON data of each, newest first. They must not be about messages."""
        names = {f"type{index}": type for index, type in enumerate(types)}
        return self._ask(
            "SELECT type, at, actor, data FROM events WHERE workspace = :workspace AND at BETWEEN :since AND :until"
            f" AND type IN ({', '.join(f':{name}' for name in names)}) ORDER BY seq DESC LIMIT :limit",
            since=since.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            until=until.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            limit=limit,
            **names,
        ).fetchall()

    def message(self, id: int) -> Message | None:
        body = self._text("SELECT body FROM messages WHERE workspace = :workspace AND id = :id", id=id)
        return Message.model_validate_json(body) if body else None

    def in_channel(self, channel: str, limit: int, before: int | None = None) -> tuple[list[Message], bool]:
        """Newest first."""
        return self._page(
            "SELECT body FROM messages WHERE workspace = :workspace AND channel = :channel AND id < :before"
            " AND deleted = 0 ORDER BY id DESC",
            limit,
            channel=channel,
            before=_LAST_ID if before is None else before,
        )

    def in_thread(self, thread: int, limit: int, before: int | None = None) -> tuple[list[Message], bool]:
        """Newest first."""
        return self._page(
            "SELECT body FROM messages WHERE workspace = :workspace AND thread = :thread AND id < :before"
            " AND deleted = 0 ORDER BY id DESC",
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
        """Oldest first. One from before the reader's own last message is among them if it has been edited since."""
        return self._page(
            "SELECT body FROM messages INDEXED BY thread_messages"
            f" WHERE workspace = :workspace AND thread = :thread AND {_UNSEEN} ORDER BY id",
            limit,
            reader=reader,
            thread=thread,
        )

    def search(
        self, query: str, channel: str | None, limit: int, before: int | None = None
    ) -> tuple[list[Message], bool]:
        """Newest first. Ranking would have to read every match."""
        if not (wanted := phrases(query)):
            return [], False
        conditions = "workspace = :workspace AND id < :before" + (" AND channel = :channel" if channel else "")
        sql, values = self._connection.searching(wanted, conditions)
        return self._page(sql, limit, channel=channel, before=_LAST_ID if before is None else before, **values)

    def channels(self, limit: int) -> list[str]:
        """It hops from each to the next in the index, and reads no message."""
        following = "SELECT min(channel) FROM messages WHERE workspace = :workspace AND channel >"
        rows = self._ask(
            f"WITH RECURSIVE hops (name) AS ({following} '' UNION ALL SELECT ({following} name) FROM hops"
            " WHERE name IS NOT NULL) SELECT name FROM hops WHERE name IS NOT NULL LIMIT :limit",
            limit=limit,
        )
        return [name for (name,) in rows]

    def span_totals(self, start: float, end: float) -> list[tuple[str, str, str, int, float]]:
        """For each resource, kind and outcome: how many spans have ended since `start`, and their time after it."""
        return self._ask(
            "SELECT label, kind, outcome, count(*), sum(ended - CASE WHEN began > :start THEN began ELSE :start END)"
            f" {_SPANS} AND kind != 'state' GROUP BY 1, 2, 3",
            start=start,
            end=end,
        ).fetchall()

    def agents_with_spans(self, start: float, end: float, after: str, limit: int) -> list[str]:
        query = f"SELECT DISTINCT agent {_SPANS} AND kind != 'denial' AND agent > :after ORDER BY 1 LIMIT :limit"
        return [agent for (agent,) in self._ask(query, start=start, end=end, after=after, limit=limit)]

    def span_groups(
        self, start: float, end: float, grain: float, first: str, last: str
    ) -> list[tuple[Span, int, float]]:
        """Each span, except that like ones shorter than `grain` come as one, with their count and their time."""
        rows = self._ask(
            f"SELECT kind, agent, label, min(began), max(ended), count(*), sum(ended - began) {_SPANS}"
            " AND kind != 'denial' AND agent BETWEEN :first AND :last GROUP BY 1, 2, 3,"
            " CASE WHEN ended - began < :grain THEN cast((began - :start) / :grain AS INTEGER) ELSE began END",
            start=start,
            end=end,
            grain=grain,
            first=first,
            last=last,
        )
        return [(Span(*row[:5]), row[5], row[6]) for row in rows]

    def _ask(self, sql: str, **values: object) -> Rows:
        return self._connection.ask(sql, {"workspace": self._workspace, **values})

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


def indexable(key: str) -> str:
    """PostgreSQL cannot index a long one."""
    return key if len(key) <= 400 else hashlib.sha256(key.encode()).hexdigest()


_SPANS = "FROM spans WHERE workspace = :workspace AND ended > :start AND ended <= :end"
_UNSEEN = (
    "sender != :reader AND deleted = 0 AND NOT EXISTS ("
    " SELECT 1 FROM shown WHERE shown.workspace = :workspace AND reader = :reader AND message_id = messages.id)"
)
