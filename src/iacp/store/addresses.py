"""Where a database is: an SQLite file or a PostgreSQL URL."""

from pathlib import Path

from iacp.store.database import StoreError
from iacp.store.sqlite import SqliteStore
from iacp.store.store import Store


def is_postgres(address: str) -> bool:
    return address.startswith(("postgresql://", "postgres://"))


def open_store(address: str, only_reads: bool = False) -> Store:
    """It is created or migrated, unless this `only_reads`."""
    if is_postgres(address):
        try:
            from iacp.store.postgres import PostgresStore
        except ImportError:
            raise StoreError("PostgreSQL needs IACP's extra `postgres`") from None
        return PostgresStore(address, only_reads)
    if "://" in address:
        raise StoreError("it is neither a file nor a postgresql:// URL")
    return SqliteStore(Path(address), only_reads)


def without_secrets(address: str) -> str:
    scheme, separator, rest = address.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}" if separator else address
