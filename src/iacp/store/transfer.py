"""Copying one database into another, of either kind."""

from itertools import islice

from iacp.protocol.records import Message
from iacp.store.database import TABLES, StoreError
from iacp.store.store import Store
from iacp.store.transaction import message_row


def copy(source: Store, target: Store) -> None:
    """The source as it is at one instant, whoever writes to it meanwhile. The target gets all of it or none."""
    reading, writing = source.writer, target.writer
    with source.failures(), target.failures():
        reading.snapshot()
        writing.snapshot()
        try:
            if writing.ask("SELECT name FROM workspaces", {}).fetchall():
                raise StoreError("it holds a hub already")
            for name, table in TABLES.items():
                # In this order SQLite's search finds the newest first.
                order = " ORDER BY workspace, id" * (name == "messages")
                rows = reading.scan(f"SELECT {', '.join(table.columns)} FROM {name}{order}")
                while chunk := list(islice(rows, 500)):
                    if name == "messages":
                        chunk = [message_row(row[0], Message.model_validate_json(row[-1])) for row in chunk]
                    writing.insert({name: chunk})
            writing.commit()
        finally:
            writing.rollback()
            reading.rollback()
