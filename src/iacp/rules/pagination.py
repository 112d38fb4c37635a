"""`limit` and `cursor`. A cursor is the key of the last row given, so a page never repeats one."""

from collections.abc import Callable, Iterable
from itertools import accumulate, takewhile
from operator import attrgetter
from typing import TypeVar

from iacp.protocol import limits
from iacp.protocol.commands import Listing
from iacp.protocol.errors import invalid
from iacp.rules.entries import Entry, Key

E = TypeVar("E", bound=Entry)


def page(
    entries: Iterable[E], listing: Listing, key: Callable[[E], Key] = attrgetter("entry_key")
) -> tuple[list[E], str | None]:
    rows = sorted(entries, key=key)
    if listing.cursor is not None:
        rows = [row for row in rows if _is_past(key(row), listing.cursor)]
    shown = rows[: listing.limit]
    return shown, str(key(shown[-1])) if len(rows) > len(shown) else None


def fitting(entries: list[E]) -> list[E]:
    """The first ones, as far as they fit into one answer."""
    sizes = accumulate(len(each.public_json()) for each in entries)
    return entries[: sum(1 for _ in takewhile(lambda size: size <= limits.PAGE_BYTES, sizes))]


def position(cursor: str) -> int:
    if not (cursor.isdecimal() and len(cursor) < 19):
        raise invalid("cursor", "it is not the `next` of an earlier page")
    return int(cursor)


def _is_past(key: Key, cursor: str) -> bool:
    return key > cursor if isinstance(key, str) else key > position(cursor)
