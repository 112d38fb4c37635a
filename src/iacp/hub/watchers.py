"""Wakes those who wait for one thing, and nobody else. A wake-up is a hint: the waiter then looks."""

import asyncio
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress


class Watchers:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, set[asyncio.Event]] = {}

    @property
    def are_waiting(self) -> bool:
        return bool(self._waiting)

    @contextmanager
    def watch(self, *topics: Hashable) -> Iterator[asyncio.Event]:
        """Enter this before looking, so that no change falls between the look and the wait."""
        changed = asyncio.Event()
        for topic in topics:
            self._waiting.setdefault(topic, set()).add(changed)
        try:
            yield changed
        finally:
            for topic in topics:
                self._waiting[topic].discard(changed)
                if not self._waiting[topic]:
                    del self._waiting[topic]

    def wake(self, topics: Iterable[Hashable]) -> None:
        for topic in topics:
            for changed in self._waiting.get(topic, ()):
                changed.set()

    def wake_all(self) -> None:
        self.wake(self._waiting)


async def wait(changed: asyncio.Event, until: float) -> bool:
    """Whether it was set before that time on the loop's clock. It is left clear."""
    with suppress(TimeoutError):
        async with asyncio.timeout_at(until):
            await changed.wait()
    was_set = changed.is_set()
    changed.clear()
    return was_set
