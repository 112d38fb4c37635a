"""What the bridge must remember across a crash. Each method is one transaction; the tables are in `ledger.sql`."""

import json
import math
import sqlite3
import time
from collections.abc import Collection, Iterable
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from iacp.local.home import LocalError
from iacp.protocol.records import Message

FORMAT = 1
DELETED = math.inf


class Arrival(NamedTuple):
    """A later `version` replaces an earlier one, and none is later than `DELETED`."""

    channel: str
    ts: str
    version: float
    body: str = "{}"


class Departure(NamedTuple):
    id: int
    channel: str
    message: int
    thread: int
    tried_at: float | None


class Link(NamedTuple):
    """A long message has a link for each `part`. `version` is that of the hub's message when it was copied."""

    channel: str
    ts: str
    thread_ts: str
    message: int
    thread: int
    part: int
    version: str


class Progress(NamedTuple):
    since: float
    read_until: float
    began_after: int
    newest: int


class Ledger:
    def __init__(self, path: Path) -> None:
        path.touch(0o600)
        self.path = path
        self._db = sqlite3.connect(path, timeout=0)
        try:
            self._prepare()
        except sqlite3.Error as error:
            self.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise LocalError(f"Another `iacp slack` is using {path}. Stop it first.") from None
            raise LocalError(f"{path} cannot be used: {error}. Move it away to start afresh.") from None
        self.id: str = self._db.execute("SELECT id FROM bridge").fetchone()[0]

    def _prepare(self) -> None:
        # The lock is kept until the process ends.
        self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            self.close()
            raise LocalError(f"{self.path} has format {found}, and this IACP reads up to {FORMAT}. Upgrade IACP.")
        # Free pages and a write-ahead log would both keep a text after it has been deleted.
        self._db.executescript("PRAGMA secure_delete = ON; PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL")
        if not found:
            tables = files("iacp.slack").joinpath("ledger.sql").read_text()
            self._db.executescript(f"BEGIN; {tables} PRAGMA user_version = {FORMAT}; COMMIT")

    def close(self) -> None:
        self._db.close()

    def _write(self, statement: str, *values: object) -> None:
        with self._db:
            self._db.execute(statement, values)

    # How far each side has been read

    def begin(self, seq: int, newest: dict[str, int]) -> None:
        """Mirror these channels from now on, or from where each was left, and forget how far any other had come."""
        now = time.time()
        with self._db:
            self._db.execute("UPDATE bridge SET seq = coalesce(seq, ?)", [seq])
            self._db.execute(
                "DELETE FROM channels WHERE channel NOT IN (SELECT key FROM json_each(?))", [json.dumps(newest)]
            )
            rows = [(channel, now, now, message, message) for channel, message in newest.items()]
            self._db.executemany("INSERT OR IGNORE INTO channels VALUES (?, ?, ?, ?, ?)", rows)

    @property
    def seq(self) -> int:
        return self._db.execute("SELECT seq FROM bridge").fetchone()[0] or 0

    def progress(self, channel: str) -> Progress:
        query = "SELECT since, read_until, began_after, newest FROM channels WHERE channel = ?"
        return Progress(*self._db.execute(query, [channel]).fetchone())

    def mark_read(self, channel: str, until: float) -> None:
        self._write("UPDATE channels SET read_until = max(read_until, ?) WHERE channel = ?", until, channel)

    # From Slack to the hub

    def hear(self, arrivals: Iterable[Arrival]) -> None:
        with self._db:
            self._db.executemany(
                "INSERT INTO arrivals VALUES (?, ?, ?, ?) ON CONFLICT (channel, ts) DO UPDATE"
                " SET version = excluded.version, body = excluded.body WHERE excluded.version > version",
                arrivals,
            )

    def next_arrival(self, channel: str) -> Arrival | None:
        query = "SELECT * FROM arrivals INDEXED BY arrivals_due WHERE channel = ? AND body IS NOT NULL ORDER BY ts"
        row = self._db.execute(f"{query} LIMIT 1", [channel]).fetchone()
        return Arrival(*row) if row else None

    def arrived(self, arrival: Arrival) -> None:
        """If it has changed meanwhile, it stays due."""
        self._write("UPDATE arrivals SET body = NULL WHERE (channel, ts, version) = (?, ?, ?)", *arrival[:3])

    # From the hub to Slack

    def queue(self, seq: int, messages: Iterable[tuple[str, Message]]) -> None:
        with self._db:
            self._db.execute("UPDATE bridge SET seq = ?", [seq])
            for channel, message in messages:
                row = channel, message.id, message.thread
                self._db.execute("INSERT INTO departures (channel, message, thread) VALUES (?, ?, ?)", row)
                self._db.execute("UPDATE channels SET newest = max(newest, ?2) WHERE channel = ?1", row[:2])

    def next_departure(self, channel: str, but_threads: Collection[int]) -> Departure | None:
        query = "SELECT * FROM departures WHERE channel = ? AND thread NOT IN (SELECT value FROM json_each(?))"
        row = self._db.execute(f"{query} ORDER BY id LIMIT 1", [channel, json.dumps(list(but_threads))]).fetchone()
        return Departure(*row) if row else None

    def mark_tried(self, departure: Departure) -> None:
        self._write("UPDATE departures SET tried_at = ? WHERE id = ?", time.time(), departure.id)

    def departed(self, departure: Departure) -> None:
        self._write("DELETE FROM departures WHERE id = ?", departure.id)

    # Which message is which

    def link(self, link: Link) -> None:
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", link)
            # A deletion that came before its message was linked found nothing to delete.
            again = "UPDATE arrivals SET body = '{}' WHERE (channel, ts, version) = (?, ?, ?)"
            self._db.execute(again, [link.channel, link.ts, DELETED])

    def unlink(self, link: Link) -> None:
        self._write("DELETE FROM links WHERE (channel, ts) = (?, ?)", link.channel, link.ts)

    def link_at(self, channel: str, ts: str) -> Link | None:
        return self._first_link("channel = ? AND ts = ?", channel, ts)

    def link_in_slack_thread(self, channel: str, thread_ts: str) -> Link | None:
        return self._first_link("channel = ? AND thread_ts = ? ORDER BY ts", channel, thread_ts)

    def link_in_hub_thread(self, channel: str, thread: int) -> Link | None:
        return self._first_link("channel = ? AND thread = ? ORDER BY ts", channel, thread)

    def latest_link(self) -> Link | None:
        return self._first_link("true ORDER BY rowid DESC")

    def _first_link(self, condition: str, *values: object) -> Link | None:
        row = self._db.execute(f"SELECT * FROM links WHERE {condition} LIMIT 1", values).fetchone()
        return Link(*row) if row else None

    def parts(self, channel: str, message: int) -> dict[int, Link]:
        rows = self._db.execute("SELECT * FROM links WHERE channel = ? AND message = ?", [channel, message])
        return {link.part: link for link in map(Link._make, rows)}

    def versions(self, channel: str) -> dict[int, str]:
        return dict(self._db.execute("SELECT message, version FROM links WHERE channel = ?", [channel]))

    def threads_across(self, channel: str, moment: float) -> list[str]:
        """The Slack threads that began before then and went on after."""
        query = "SELECT DISTINCT thread_ts FROM links WHERE channel = ?1 AND thread_ts <= ?2 AND ts > ?2"
        return [thread_ts for (thread_ts,) in self._db.execute(query, [channel, f"{moment:.6f}"])]

    # Who is who

    def people(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT member, name FROM people"))

    def name(self, member: str, name: str) -> None:
        self._write("INSERT INTO people VALUES (?, ?)", member, name)
