"""Finds the leases that overlap a resource without looking at the others, held or queued."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count, groupby
from operator import attrgetter

from iacp.protocol.resources import Pattern, sieve
from iacp.rules.entries import LeaseEntry

_WORTH_A_SIEVE = 40
_RANK = attrgetter("rank")
_PREFIX = attrgetter("prefix")


class _Node:
    __slots__ = ("children", "patterns")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.patterns: dict[tuple[int, Pattern], None] = {}


class LeaseTrie:
    """Each resource hangs where its literal prefix ends, so any overlap is on the way there or below."""

    def __init__(self, admits: Callable[[LeaseEntry], bool]) -> None:
        self._admits = admits
        self._leases: dict[int, LeaseEntry] = {}
        self._root = _Node()

    def replace(self, old: LeaseEntry | None, new: LeaseEntry | None) -> None:
        old = self._leases.pop(old.id, None) if old else None
        new = new if new and self._admits(new) else None
        if new:
            self._leases[new.id] = new
        if old and new and old.resources == new.resources:
            return
        if old:
            self._remove(old)
        if new:
            self._add(new)

    def all(self) -> list[LeaseEntry]:
        return list(self._leases.values())

    def overlapping(self, patterns: list[Pattern]) -> Iterator[LeaseEntry]:
        """Each lease once. Lazy: finish with it before changing any lease."""
        if not self._leases:
            return
        found: set[int] = set()
        for prefix, alike in groupby(sorted(patterns, key=_PREFIX), key=_PREFIX):
            asked = list(alike)
            is_subtree, covers = any(pattern.is_subtree for pattern in asked), None
            for tried, (id, held) in enumerate(chain.from_iterable(self._near(prefix))):
                if tried == _WORTH_A_SIEVE and not is_subtree:
                    covers = sieve(asked)
                if id not in found and (
                    (is_subtree and len(held.prefix) >= len(prefix))
                    or (covers(held.name) if covers and held.name else any(map(held.overlaps, asked)))
                ):
                    found.add(id)
                    yield self._leases[id]

    def _add(self, lease: LeaseEntry) -> None:
        for pattern in lease.patterns:
            node = self._root
            for segment in pattern.prefix:
                node = node.children.get(segment) or node.children.setdefault(segment, _Node())
            node.patterns[lease.id, pattern] = None

    def _remove(self, lease: LeaseEntry) -> None:
        for pattern in set(lease.patterns):
            path = [self._root]
            for segment in pattern.prefix:
                path.append(path[-1].children[segment])
            del path[-1].patterns[lease.id, pattern]
            for segment in reversed(pattern.prefix):
                node = path.pop()
                if node.patterns or node.children:
                    break
                del path[-1].children[segment]

    def _near(self, prefix: tuple[str, ...]) -> Iterator[Iterable[tuple[int, Pattern]]]:
        """What hangs on the way there, and below."""
        node = self._root
        for segment in prefix:
            if node.patterns:
                yield node.patterns
            if segment not in node.children:
                return
            node = node.children[segment]
        below = [node]
        while below:
            node = below.pop()
            if node.patterns:
                yield node.patterns
            if node.children:
                below += node.children.values()


@dataclass
class Queue:
    """Those who wait for the same resources in the same mode, in order.

    Whatever is in one's way is in the way of all but its own party, so it is enough to ask once. `obstacle` is the last
    answer: only a hint, to be checked against the table.
    """

    like: LeaseEntry
    waiters: list[LeaseEntry] = field(default_factory=list)
    obstacle: LeaseEntry | None = None


class Queues:
    def __init__(self) -> None:
        self._queues: dict[object, Queue] = {}
        self._trie = LeaseTrie(lambda _: True)
        self._by_id: dict[int, Queue] = {}
        self._ids = count(1)

    def __iter__(self) -> Iterator[Queue]:
        return iter(list(self._queues.values()))

    def replace(self, old: LeaseEntry | None, new: LeaseEntry | None) -> None:
        if old and old.status == "queued":
            queue = self.of(old)
            del queue.waiters[bisect_left(queue.waiters, old.rank, key=_RANK)]
            if not queue.waiters:
                del self._queues[_key(old)], self._by_id[queue.like.id]
                self._trie.replace(queue.like, None)
        if new and new.status == "queued":
            if _key(new) not in self._queues:
                queue = self._queues[_key(new)] = Queue(like=new.but(id=next(self._ids)))
                self._by_id[queue.like.id] = queue
                self._trie.replace(None, queue.like)
            insort(self.of(new).waiters, new, key=_RANK)

    def of(self, waiter: LeaseEntry) -> Queue:
        return self._queues[_key(waiter)]

    def near(self, patterns: list[Pattern]) -> Iterator[Queue]:
        """Those for a resource that overlaps. Lazy, as the trie is."""
        return (self._by_id[like.id] for like in self._trie.overlapping(patterns))

    def overlapping(self, patterns: list[Pattern]) -> Iterator[LeaseEntry]:
        return (waiter for queue in self.near(patterns) for waiter in queue.waiters)

    def all(self) -> list[LeaseEntry]:
        return [waiter for queue in self._queues.values() for waiter in queue.waiters]


def _key(waiter: LeaseEntry) -> object:
    return waiter.mode, *waiter.resources
