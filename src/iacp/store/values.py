"""Texts under keys, each until a time. Every method is atomic."""

from iacp.store.database import Connection

_PUT = (
    "INSERT INTO keyed_values VALUES (:collection, :key, :value, :now + :ttl)"
    " ON CONFLICT (collection, key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at"
)
_THAT = "collection = :collection AND key = :key AND expires_at > :now"


class Values:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, collection: str, key: str) -> str | None:
        return self._run(f"SELECT value FROM keyed_values WHERE {_THAT}", collection=collection, key=key)

    def take(self, collection: str, key: str) -> str | None:
        """Of those who race for a value, one gets it."""
        return self._run(f"DELETE FROM keyed_values WHERE {_THAT} RETURNING value", collection=collection, key=key)

    def put(self, collection: str, key: str, value: str, ttl: float) -> None:
        self._run(_PUT, collection=collection, key=key, value=value, ttl=ttl)
        # More go than come, so the table shrinks without a long sweep.
        self._run(
            "DELETE FROM keyed_values WHERE (collection, key) IN"
            " (SELECT collection, key FROM keyed_values WHERE expires_at <= :now LIMIT 10)"
        )

    def put_if_absent(self, collection: str, key: str, value: str, ttl: float) -> bool:
        statement = f"{_PUT} WHERE keyed_values.expires_at <= :now RETURNING key"
        return self._run(statement, collection=collection, key=key, value=value, ttl=ttl) is not None

    def _run(self, statement: str, **values: object) -> str | None:
        found = self._connection.ask(statement, values)
        rows = found.fetchall() if statement.startswith("SELECT") or "RETURNING" in statement else []
        return str(rows[0][0]) if rows else None
