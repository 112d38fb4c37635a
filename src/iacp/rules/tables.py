"""Live entries in memory, with the indexes that keep a rule's cost apart from the workspace's size."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime
from types import SimpleNamespace
from typing import Any, Generic, Protocol, TypeVar

from iacp.rules.entries import Entry, Key

E = TypeVar("E", bound=Entry)
V = TypeVar("V")
E_contra = TypeVar("E_contra", bound=Entry, contravariant=True)


class Follower(Protocol[E_contra]):
    def replace(self, old: E_contra | None, new: E_contra | None) -> None: ...


class Table(Generic[E]):
    def __init__(self, entry_type: type[E]) -> None:
        self.entry_type = entry_type
        self.followers: list[Follower[E]] = []
        self._indexes: list[Index[E]] = []
        self._rows: dict[Key, E] = {}

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    def __getitem__(self, key: Key) -> E:
        return self._rows[key]

    def __len__(self) -> int:
        return len(self._rows)

    def get(self, key: Key) -> E | None:
        return self._rows.get(key)

    def all(self) -> list[E]:
        return list(self._rows.values())

    def index(self, keys_of: Callable[[E], Iterable[Hashable]]) -> "Index[E]":
        index = Index(keys_of)
        self._indexes.append(index)
        return index

    def replace(self, key: Key, new: E | None) -> E | None:
        """Put or delete, and return what was there."""
        old = self._rows.get(key)
        for index in self._indexes:
            index.replace(key, old, new)
        for follower in self.followers:
            follower.replace(old, new)
        if new is None:
            self._rows.pop(key, None)
        else:
            self._rows[key] = new
        return old


class Index(Generic[E]):
    def __init__(self, keys_of: Callable[[E], Iterable[Hashable]]) -> None:
        self._keys_of = keys_of
        self._groups: dict[Hashable, dict[Key, E]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._groups

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._groups)

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, key: Hashable) -> list[E]:
        """A copy, in the order of the entries' keys, so that a rule may change the table as it goes."""
        group = self._groups.get(key)
        return [group[each] for each in sorted(group)] if group else []

    def first(self, key: Hashable) -> E | None:
        group = self._groups.get(key)
        return group[min(group)] if group else None

    def count(self, key: Hashable) -> int:
        return len(self._groups.get(key, ()))

    def replace(self, entry_key: Key, old: E | None, new: E | None) -> None:
        if old is not None:
            # A key may come twice.
            for key in self._keys_of(old):
                if (group := self._groups.get(key)) and group.pop(entry_key, None) and not group:
                    del self._groups[key]
        if new is not None:
            for key in self._keys_of(new):
                self._groups.setdefault(key, {})[entry_key] = new


class Sums(Generic[E]):
    """Of a number that each entry has: in all, and for each key."""

    def __init__(self, key_of: Callable[[E], Hashable], amount_of: Callable[[E], int]) -> None:
        self._key_of, self._amount_of = key_of, amount_of
        self._sums: dict[Hashable, int] = {}
        self.total = 0

    def __getitem__(self, key: Hashable) -> int:
        return self._sums.get(key, 0)

    def replace(self, old: E | None, new: E | None) -> None:
        if old is not None:
            self._add(self._key_of(old), -self._amount_of(old))
        if new is not None:
            self._add(self._key_of(new), self._amount_of(new))

    def _add(self, key: Hashable, amount: int) -> None:
        self.total += amount
        if left := self._sums.pop(key, 0) + amount:
            self._sums[key] = left


class Memo(Generic[V]):
    """Values that are worked out from entries, each kept until an entry that it rests on changes."""

    def __init__(self) -> None:
        self._values: dict[Hashable, V] = {}

    def rests_on(self, table: Table[E], key_of: Callable[[E], Hashable], part: Callable[[E], object] = id) -> None:
        """Only a change in that `part` of an entry counts."""

        def replace(old: E | None, new: E | None) -> None:
            if self._values and not (old and new and part(old) == part(new)):
                for entry in filter(None, (old, new)):
                    self._values.pop(key_of(entry), None)

        table.followers.append(SimpleNamespace(replace=replace))

    def get(self, key: Hashable, work_out: Callable[[], V]) -> V:
        if key not in self._values:
            self._values[key] = work_out()
        return self._values[key]


class Deadlines:
    """The entry that falls due first. Deadlines that have moved stay in the heap until they surface."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, Any], tuple[datetime, Entry]] = {}
        self._heap: list[tuple[datetime, tuple[str, Any]]] = []

    def replace(self, old: Entry | None, new: Entry | None) -> None:
        if old is not None:
            self._entries.pop((old.table, old.entry_key), None)
        if new is None or (due_at := new.due_at) is None:
            return
        name = new.table, new.entry_key
        self._entries[name] = due_at, new
        heapq.heappush(self._heap, (due_at, name))
        if len(self._heap) > 2 * len(self._entries) + 1000:
            self._heap = sorted((due_at, name) for name, (due_at, _) in self._entries.items())

    def first(self) -> tuple[datetime, Entry] | None:
        while self._heap:
            due_at, name = self._heap[0]
            if (current := self._entries.get(name)) and current[0] == due_at:
                return current
            heapq.heappop(self._heap)
        return None
