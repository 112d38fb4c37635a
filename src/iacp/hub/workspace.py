"""One workspace's queue. Jobs that arrive during a commit form the next batch, and share its commit."""

import asyncio
import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Executor
from typing import Any

from iacp.hub.engine import Batch, Engine, internal_error, store_failed
from iacp.hub.jobs import Job
from iacp.hub.watchers import Watchers
from iacp.protocol.errors import Refusal
from iacp.rules.entries import Entry, ItemEntry
from iacp.rules.state import State
from iacp.store.database import StoreLost

log = logging.getLogger(__name__)

EVENTS = "events"
LARGEST_BATCH = 256
# The loop's clock stops while a laptop sleeps, and deadlines do not.
LONGEST_NAP = 30.0
RETRY_AFTER_FAILURE = 1.0
LONGEST_QUEUE = 10_000
STALLED_AFTER = 6.0


class Workspace:
    """`seq` is the number of the last event that is on disk, and `version` that of the last commit."""

    def __init__(self, engine: Engine, writer: Executor, on_commit: Callable[[int], None]) -> None:
        self.version = engine.version
        self.seq = engine.state.counters.get("seq", 0)
        self.meters = engine.meters
        self.watchers = Watchers()
        self.is_closing = False
        self._engine = engine
        self._writer = writer
        self._on_commit = on_commit
        self._is_stalled = False
        self._queue: list[tuple[Job, asyncio.Future[Any]]] = []
        self._draining: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def state(self) -> State:
        return self._engine.state

    async def submit(self, job: Job) -> Any:
        result = await self.enqueue(job)
        if isinstance(result, Refusal):
            raise result
        return result

    def enqueue(self, job: Job) -> "asyncio.Future[Any]":
        """The job runs whether or not anyone waits for its result, unless that is a refusal to queue it."""
        answered = asyncio.get_running_loop().create_future()
        if self._is_stalled or len(self._queue) >= LONGEST_QUEUE:
            answered.set_result(overloaded())
        else:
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
            watchdog = loop.call_later(STALLED_AFTER, self._stall, taken)
            batch, nap = await loop.run_in_executor(self._writer, self._run, [job for job, _ in taken])
            watchdog.cancel()
            self._is_stalled = False
            self._publish(batch)
            for (_, answered), result in zip(taken, batch.results, strict=True):
                if not answered.done():
                    answered.set_result(result)
            if not self._queue:
                break
        if self._timer:
            self._timer.cancel()
        self._timer = loop.call_later(nap, self.stir)
        self._draining = None

    def _publish(self, batch: Batch) -> None:
        """Only now, with the batch on disk, does anyone hear of it."""
        self.seq, before = self.state.counters.get("seq", 0), self.seq
        self.version = self._engine.version
        if batch.has_written:
            self._on_commit(self.version)
        if batch.was_reloaded:
            self.watchers.wake_all()
        elif self.watchers.are_waiting:
            topics = {topic for entry in batch.changed for topic in _topics(entry)}
            self.watchers.wake([*topics, *([EVENTS] if self.seq > before else [])])

    def _stall(self, running: list[tuple[Job, "asyncio.Future[Any]"]]) -> None:
        """The database is not answering. Callers are told so, instead of piling up behind it."""
        self._is_stalled = True
        waiting, self._queue = self._queue, []
        for jobs, refusal in ((waiting, overloaded()), (running, store_failed(StoreLost("it does not answer")))):
            for _, answered in jobs:
                if not answered.done():
                    answered.set_result(refusal)

    def _run(self, jobs: list[Job]) -> tuple[Batch, float]:
        """The batch, and how long until the next deadline."""
        try:
            batch = self._engine.run(jobs)
        except Exception:
            log.exception("A batch failed")
            batch = Batch([internal_error() for _ in jobs])
        if (nap := self._engine.until_next_deadline()) is None:
            return batch, LONGEST_NAP
        return batch, min(nap, LONGEST_NAP) if nap > 0 else RETRY_AFTER_FAILURE


def overloaded() -> Refusal:
    return Refusal("overloaded", "The hub has more calls than it can answer now.", "Try again shortly.", retry_after=1)


def inbox_topic(owner: str) -> Hashable:
    return "inbox", owner


def _topics(entry: Entry) -> list[Hashable]:
    if isinstance(entry, ItemEntry):
        return [inbox_topic(entry.owner), ("request", entry.message_id)]
    return [(entry.table, entry.entry_key)]
