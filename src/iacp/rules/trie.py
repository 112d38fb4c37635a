"""Finds the leases that overlap a resource without looking at the others."""

from collections.abc import Callable, Iterator
from itertools import groupby

from iacp.protocol.resources import Pattern, sieve
from iacp.rules.entries import LeaseEntry

_WORTH_A_SIEVE = 200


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
        found: set[int] = set()
        for prefix, alike in groupby(
            sorted(patterns, key=lambda pattern: pattern.prefix) if self._leases else (),
            key=lambda pattern: pattern.prefix,
        ):
            asked = list(alike)
            is_subtree, covers = any(pattern.is_subtree for pattern in asked), None
            for tried, (id, held) in enumerate(entry for node in self._near(prefix) for entry in node.patterns):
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
            path = self._path(pattern.prefix)
            del path[-1].patterns[lease.id, pattern]
            for segment in reversed(pattern.prefix):
                node = path.pop()
                if node.patterns or node.children:
                    break
                del path[-1].children[segment]

    def _path(self, prefix: tuple[str, ...]) -> list[_Node]:
        path = [self._root]
        for segment in prefix:
            if not (child := path[-1].children.get(segment)):
                break
            path.append(child)
        return path

    def _near(self, prefix: tuple[str, ...]) -> Iterator[_Node]:
        path = self._path(prefix)
        yield from path
        below = list(path[-1].children.values()) if len(path) > len(prefix) else []
        while below:
            node = below.pop()
            yield node
            below.extend(node.children.values())
