"""Runs a batch of jobs against one workspace, and commits them together. Synchronous, on one thread."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from iacp.hub.clock import Clock, Reading, microseconds, steady_time
from iacp.hub.jobs import Job, Step
from iacp.hub.metrics import Meters
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Message
from iacp.rules import clock_steps, settlement
from iacp.rules.entries import Entry
from iacp.rules.policy import Policy
from iacp.rules.settlement import settle
from iacp.rules.state import State
from iacp.rules.world import World
from iacp.store.database import StoreError, StoreLost
from iacp.store.reader import Reader
from iacp.store.store import Store
from iacp.store.transaction import Transaction

log = logging.getLogger(__name__)


@dataclass
class Batch:
    """For each job its answer or its `Refusal`, and every entry that is now changed on disk, by any node.

    If the state `was_reloaded`, anything may have changed.
    """

    results: list[Any] = field(default_factory=list)
    changed: list[Entry] = field(default_factory=list)
    was_reloaded: bool = False
    has_written: bool = False


class Engine:
    def __init__(self, store: Store, workspace: str, policy: Callable[[], Policy] = Policy) -> None:
        self._store = store
        self._policy = policy
        self.meters = Meters(workspace)
        self.state = State(workspace)
        # A shared store is loaded by the first batch, under its lock.
        if not store.is_shared:
            with store.reader(workspace) as stored:
                self._load(stored, json.loads(stored.counters() or "{}"))
        self._clock = Clock(workspace, self.state.counters)

    @property
    def version(self) -> int:
        return self.state.counters.get("version", 0)

    def until_next_deadline(self) -> float | None:
        """In seconds from the last batch."""
        first = self.state.deadlines.first()
        return (first[0] - self._clock.now).total_seconds() if first else None

    def run(self, jobs: list[Job], wall: datetime | None = None, steady: float | None = None) -> Batch:
        """The time is the database's, unless `wall` is given. `steady` then tells a jump from time that has passed."""
        batch = Batch()
        reading = Reading(wall, wall.timestamp() if steady is None else steady) if wall else None
        self._attempt(jobs, reading, batch)
        return batch

    def _attempt(self, jobs: list[Job], reading: Reading | None, batch: Batch) -> None:
        try:
            self._commit(jobs, reading, batch)
        except StoreError as error:
            log.error("The database could not be written: %s", error)
            if isinstance(error, StoreLost):
                # If it did commit, the next batch learns so as it would of any other node's.
                batch.results += [store_failed(error) for _ in jobs]
            elif len(jobs) == 1:
                batch.results.append(self._without_writing(jobs[0], reading, batch, error))
            else:
                # One at a time, so that only the write which does not fit fails.
                for job in jobs:
                    self._attempt([job], reading, batch)

    def _commit(self, jobs: list[Job], reading: Reading | None, batch: Batch) -> None:
        results, worlds, began = [], list[World](), time.perf_counter()
        try:
            with self._up_to_date(reading, batch) as (store, now):
                if step_of_time := self._clock.step:
                    now += step_of_time
                    worlds.append(world := World(self.state, store, now))
                    clock_steps.take(world, step_of_time)
                    store.move_replays(step_of_time.total_seconds())
                    _write(world, store)
                store.load_replays([job.key for job in jobs if job.key], now.timestamp())
                worlds.append(world := World(self.state, store, now))
                settlement.advance(world)
                _write(world, store)
                for job in jobs:
                    for step in job.steps:
                        worlds.append(world := World(self.state, store, now, job.actor))
                        if isinstance(result := _decide(step, world, store), Refusal):
                            worlds.pop().undo()
                            break
                        _write(world, store)
                    results.append(result)
                if store.has_written:
                    self.state.counters |= {"version": store.version, "clock": microseconds(now)}
                    store.put_counters(json.dumps(self.state.counters))
        except BaseException:
            for world in reversed(worlds):
                world.undo()
            raise
        if step_of_time:
            self._clock.follow(self.state.counters)
            self._clock.log_step(step_of_time)
        if store.has_written:
            batch.has_written = True
            self.meters.note_commit(worlds, time.perf_counter() - began)
        batch.results += results
        batch.changed += [entry for world in worlds for entry in world.entries.values()]

    def _without_writing(self, job: Job, reading: Reading | None, batch: Batch, error: StoreError) -> Any:
        if not job.reads:
            return store_failed(error)
        try:
            with self._up_to_date(reading, batch) as (store, now):
                world = World(self.state, store, now, job.actor)
                try:
                    return _decide(job.steps[-1], world, store)
                finally:
                    world.undo()
        except StoreError as unreadable:
            return store_failed(unreadable)

    @contextmanager
    def _up_to_date(self, reading: Reading | None, batch: Batch) -> Iterator[tuple[Transaction, datetime]]:
        """The workspace alone, with all that other nodes have committed, and the time."""
        began = steady_time()
        with self._store.transaction(self.state.workspace) as store:
            wall = datetime.fromtimestamp(store.lock.now if store.lock else time.time(), UTC)
            steady = steady_time()
            if store.lock and store.lock.version != self.version:
                self._catch_up(store, json.loads(store.lock.counters), batch)
            self._clock.read(reading or Reading(wall, steady, steady - began), self.state.counters)
            self.state.policy = self._policy()
            store.version = self.version + 1
            yield store, self._clock.now

    def _catch_up(self, store: Transaction, counters: dict[str, int], batch: Batch) -> None:
        # What has been pruned cannot be caught up with, nor can a database that has gone back.
        if not counters.get("pruned", 0) < self.version < counters.get("version", 0):
            self._load(store, counters)
            batch.was_reloaded = True
            return
        rows = list(store.entries_since(self.version))
        batch.changed += [self.state.restore(table, body) for table, body in rows if table in self.state.tables]
        self.state.counters = counters

    def _load(self, stored: Reader, counters: dict[str, int]) -> None:
        state = State(self.state.workspace)
        for table, body in stored.live_entries():
            state.restore(table, body)
        state.counters = counters
        self.state = state


def store_failed(error: StoreError) -> Refusal:
    fate = "It may have been done all the same" if isinstance(error, StoreLost) else "Nothing was changed"
    step = f"{fate}. Try again under the same Idempotency-Key, and check the hub's database."
    return Refusal("store_failed", f"The hub's database failed: {error}.", step, retry_after=1)


def internal_error() -> Refusal:
    return Refusal("internal_error", "The hub met a fault of its own.", "Nothing was changed. See the hub's log.")


def _decide(step: Step, world: World, store: Transaction) -> Any:
    try:
        result = step(world, store)
        settle(world)
        return result
    except Refusal as refusal:
        return refusal
    except StoreError:
        raise
    except Exception:
        log.exception("A rule failed")
        return internal_error()


def _write(world: World, store: Transaction) -> None:
    for (table, key), entry in world.entries.items():
        is_live = entry.is_live
        closed_at = world.now.timestamp() if not is_live and entry.is_expendable else None
        store.put_entry(table, str(key), is_live, closed_at, entry.stored_json())
    for message in world.messages.values():
        store.put_message(message)
    for seq, type, actor, about in world.announcements:
        data = about if isinstance(about, Message) else about.public_json()
        store.add_event(seq, type, stamp(world.now), actor, data)
    for span in world.spans:
        store.add_span(span)
    for reader, message_id in world.shown:
        store.add_shown(reader, message_id)


@lru_cache(maxsize=1)
def stamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
