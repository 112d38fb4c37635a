"""The schema's version, and the numbered migrations that reach it."""

import sqlite3
from importlib.resources import files

APPLICATION_ID = int.from_bytes(b"IACP")

MIGRATIONS = [
    script.read_text(encoding="utf-8")
    for script in sorted((files("iacp.store") / "migrations").iterdir(), key=lambda script: script.name)
    if script.name.endswith(".sql")
]


def version_of(connection: sqlite3.Connection) -> int:
    """The stored version, if this program can work with it. Only reads."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    (tables,) = connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()
    if tables and application != APPLICATION_ID:
        raise sqlite3.DatabaseError("it belongs to another program")
    if version > len(MIGRATIONS):
        raise sqlite3.DatabaseError(
            f"a newer IACP wrote it (schema {version}; this one knows {len(MIGRATIONS)}), so upgrade IACP"
        )
    return int(version)


def migrate(connection: sqlite3.Connection) -> None:
    """Each migration commits together with its number."""
    done = version_of(connection)
    for number, script in enumerate(MIGRATIONS[done:], start=done + 1):
        connection.executescript(
            f"BEGIN IMMEDIATE; {script}; "
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}; COMMIT;"
        )
