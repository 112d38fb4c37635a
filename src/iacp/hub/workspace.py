"""One workspace's queue. Jobs that arrive during a commit form the next batch, and share its commit."""

import asyncio
import logging
from collections.abc import Hashable
from concurrent.futures import Executor
from datetime import UTC, datetime
from typing import Any

from iacp.hub.engine import Batch, Engine, internal_error
from iacp.hub.jobs import Job
from iacp.hub.watchers import Watchers
from iacp.protocol.errors import Refusal
from iacp.rules.entries import Entry, ItemEntry

log = logging.getLogger(__name__)

EVENTS = "events"
LARGEST_BATCH = 256
# The loop's clock stops while a laptop sleeps, and deadlines do not.
LONGEST_NAP = 30.0
RETRY_AFTER_FAILURE = 1.0


class Workspace:
    """`seq` is the number of the last event that is on disk."""

    def __init__(self, engine: Engine, writer: Executor) -> None:
        self.state = engine.state
        self.seq = engine.state.counters.get("seq", 0)
        self.meters = engine.meters
        self.watchers = Watchers()
        self.is_closing = False
        self._engine = engine
        self._writer = writer
        self._queue: list[tuple[Job, asyncio.Future[Any]]] = []
        self._draining: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    async def submit(self, job: Job) -> Any:
        result = await self.enqueue(job)
        if isinstance(result, Refusal):
            raise result
        return result

    def enqueue(self, job: Job) -> "asyncio.Future[Any]":
        """The job runs whether or not anyone waits for its result."""
        answered = asyncio.get_running_loop().create_future()
        self._queue.append((job, answered))
        self.stir()
        return answered

    def stir(self) -> None:
        """Run a batch soon. Even an empty one judges the deadlines."""
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())

    async def close(self) -> None:
        if self._draining:
            await self._draining
        if self._timer:
            self._timer.cancel()

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            taken, self._queue = self._queue[:LARGEST_BATCH], self._queue[LARGEST_BATCH:]
            batch, nap = await loop.run_in_executor(self._writer, self._run, [job for job, _ in taken])
            # Only now, with the batch on disk, does anyone hear of it.
            self.seq, before = self.state.counters.get("seq", 0), self.seq
            self.watchers.wake(
                {
                    *(topic for entry in batch.changed for topic in _topics(entry)),
                    *([EVENTS] if self.seq > before else []),
                }
            )
            for (_, answered), result in zip(taken, batch.results, strict=True):
                if not answered.done():
                    answered.set_result(result)
            if not self._queue:
                break
        if self._timer:
            self._timer.cancel()
        self._timer = loop.call_later(nap, self.stir)
        self._draining = None

    def _run(self, jobs: list[Job]) -> tuple[Batch, float]:
        """The batch, and how long until the next deadline."""
        try:
            batch = self._engine.run(jobs, datetime.now(UTC))
        except Exception:
            log.exception("A batch failed")
            batch = Batch([internal_error() for _ in jobs])
        if (nap := self._engine.until_next_deadline()) is None:
            return batch, LONGEST_NAP
        return batch, min(nap, LONGEST_NAP) if nap > 0 else RETRY_AFTER_FAILURE


def inbox_topic(owner: str) -> Hashable:
    return "inbox", owner


def _topics(entry: Entry) -> list[Hashable]:
    if isinstance(entry, ItemEntry):
        return [inbox_topic(entry.owner), ("request", entry.message_id)]
    return [(entry.table, entry.entry_key)]
