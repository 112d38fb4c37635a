"""Finds the leases that overlap a resource without looking at the others."""

from collections.abc import Callable, Iterator

from iacp.protocol.resources import Pattern
from iacp.rules.entries import LeaseEntry


class _Node:
    __slots__ = ("children", "leases")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.leases: dict[tuple[int, Pattern], LeaseEntry] = {}


class LeaseTrie:
    """Each resource hangs where its literal prefix ends, so any overlap is on the way there or below."""

    def __init__(self, admits: Callable[[LeaseEntry], bool]) -> None:
        self._admits = admits
        self._root = _Node()

    def add(self, lease: LeaseEntry) -> None:
        for pattern in self._patterns(lease):
            node = self._root
            for segment in pattern.prefix:
                node = node.children.get(segment) or node.children.setdefault(segment, _Node())
            node.leases[lease.id, pattern] = lease

    def remove(self, lease: LeaseEntry) -> None:
        for pattern in self._patterns(lease):
            prefix = pattern.prefix
            path = self._path(prefix)
            del path[-1].leases[lease.id, pattern]
            for segment in reversed(prefix):
                node = path.pop()
                if node.leases or node.children:
                    break
                del path[-1].children[segment]

    def overlapping(self, patterns: list[Pattern]) -> Iterator[LeaseEntry]:
        """Each lease once. Lazy: finish with it before changing any lease."""
        found: set[int] = set()
        for pattern in patterns:
            for node in self._near(pattern.prefix):
                for (id, held), lease in node.leases.items():
                    if id not in found and held.overlaps(pattern):
                        found.add(id)
                        yield lease

    def _patterns(self, lease: LeaseEntry) -> set[Pattern]:
        return set(lease.patterns) if self._admits(lease) else set()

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
