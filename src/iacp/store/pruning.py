"""Dropping what is old, a little at a time. Each function says whether there may be more."""

from itertools import takewhile

from iacp.store.transaction import Transaction

AT_ONCE = 500


def drop_replays(store: Transaction, now: float) -> bool:
    expired = (
        "SELECT key, workspace, caller FROM replays WHERE expires_at <= :at AND workspace = :workspace LIMIT :most"
    )
    return _delete(store, f"replays WHERE (key, workspace, caller) IN ({expired})", at=now)


def drop_events(store: Transaction, before: str, now: str) -> bool:
    """Only from the start of the log, so that what is left has no gap.

    What a wrong clock has dated goes with its neighbours: it neither holds them back nor takes them along.
    """
    oldest = "SELECT seq, at FROM events WHERE workspace = :workspace AND at <= :at ORDER BY seq LIMIT :most"
    old = list(takewhile(lambda row: row[1] < before, store.select(oldest, at=now, most=AT_ONCE)))
    return bool(old) and _delete(store, "events WHERE workspace = :workspace AND seq <= :last", last=old[-1][0])


def drop_spans(store: Transaction, before: float) -> bool:
    oldest = "SELECT ended FROM spans WHERE workspace = :workspace AND ended < :before ORDER BY ended LIMIT :most"
    return _delete(
        store,
        f"spans WHERE workspace = :workspace AND ended <= (SELECT max(ended) FROM ({oldest}) AS oldest)",
        before=before,
    )


def drop_entries(store: Transaction, before: float) -> list[int]:
    """Gives the versions that wrote them."""
    closed = "SELECT workspace, kind, key FROM entries WHERE workspace = :workspace AND closed_at < :before LIMIT :most"
    sql = f"DELETE FROM entries WHERE (workspace, kind, key) IN ({closed}) RETURNING version"
    return [version for (version,) in store.change(sql, before=before, most=AT_ONCE)]


def old_threads(store: Transaction, after: int, before: float, now: float) -> tuple[list[int], int | None]:
    """Of the next messages, the threads that they begin and in which nothing is newer; and where to go on."""
    rows = store.select(
        "SELECT id, written_at, CASE WHEN id = thread THEN"
        " (SELECT max(written_at) FROM messages AS replies WHERE workspace = :workspace AND thread = messages.id) END"
        " FROM messages WHERE workspace = :workspace AND id > :after ORDER BY id LIMIT :most",
        after=after,
        most=AT_ONCE,
    )
    threads = [id for id, _, latest in rows if latest is not None and latest < before]
    return threads, rows[-1][0] if any(not before <= written_at <= now for _, written_at, _ in rows) else None


def drop_threads(store: Transaction, threads: list[int]) -> None:
    listed = "SELECT id FROM messages WHERE workspace = :workspace AND thread IN :threads"
    if ids := [id for (id,) in store.select(listed, threads=threads)]:
        store.unindex(ids)
        store.change("DELETE FROM messages WHERE workspace = :workspace AND id IN :ids", ids=ids)
        store.change("DELETE FROM shown WHERE workspace = :workspace AND message_id IN :ids", ids=ids)
        requests = "DELETE FROM entries WHERE workspace = :workspace AND kind = 'request' AND key IN :keys"
        store.change(requests, keys=list(map(str, ids)))


def _delete(store: Transaction, rows: str, **values: object) -> bool:
    return len(store.change(f"DELETE FROM {rows} RETURNING 1", most=AT_ONCE, **values)) >= AT_ONCE
