"""Runs a batch of jobs against one workspace, and commits them together. Synchronous, on one thread."""

import json
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from iacp.hub.clock import Clock
from iacp.hub.jobs import Job, Step
from iacp.hub.metrics import Meters
from iacp.protocol.errors import Refusal
from iacp.protocol.fields import NOTICES
from iacp.protocol.records import Message
from iacp.rules import timers
from iacp.rules.entries import Entry
from iacp.rules.policy import Policy
from iacp.rules.settling import settle
from iacp.rules.state import State
from iacp.rules.world import World
from iacp.store.sqlite import Store, StoreError
from iacp.store.transaction import Transaction

log = logging.getLogger(__name__)


@dataclass
class Batch:
    """For each job its answer or its `Refusal`, and every entry that is now changed on disk."""

    results: list[Any] = field(default_factory=list)
    changed: list[Entry] = field(default_factory=list)


class Engine:
    def __init__(self, store: Store, workspace: str, policy: Callable[[], Policy] = Policy) -> None:
        self._store = store
        self._policy = policy
        self.meters = Meters(workspace)
        self.state = State(workspace)
        with store.reader(workspace) as stored:
            self.state.counters = json.loads(stored.counters() or "{}")
            for table, body in stored.live_entries():
                self.state.restore(table, body)
        self._clock = Clock(self.state.counters.get("clock", 0))

    def until_next_deadline(self) -> float | None:
        """In seconds from the last batch."""
        first = self.state.deadlines.first()
        return (first[0] - self._clock.now).total_seconds() if first else None

    def run(self, jobs: list[Job], wall: datetime) -> Batch:
        now = self._clock.read(wall)
        self.state.counters["clock"] = self._clock.latest
        self.state.policy = self._policy()
        try:
            return self._commit(jobs, now)
        except StoreError as error:
            log.error("The database could not be written: %s", error)
            if len(jobs) == 1:
                return Batch([self._without_writing(jobs[0], now, error)])
            # One at a time, so that only the write which does not fit fails.
            batches = [self.run([job], wall) for job in jobs]
            return Batch([each.results[0] for each in batches], [e for each in batches for e in each.changed])

    def _commit(self, jobs: list[Job], now: datetime) -> Batch:
        batch = Batch()
        worlds: list[World] = []
        began = time.perf_counter()
        try:
            with self._store.transaction(self.state.workspace) as store:
                worlds.append(world := World(self.state, store, now))
                timers.advance(world)
                _write(world, store)
                for job in jobs:
                    for step in job.steps:
                        world = World(self.state, store, now, job.actor)
                        worlds.append(world)
                        if isinstance(result := _decide(step, world, store), Refusal):
                            worlds.pop().undo()
                            break
                        _write(world, store)
                    batch.results.append(result)
                if has_written := store.has_written:
                    store.put_counters(json.dumps(self.state.counters))
        except BaseException:
            for world in reversed(worlds):
                world.undo()
            raise
        if has_written:
            self.meters.note_commit(worlds, time.perf_counter() - began)
        batch.changed = [entry for world in worlds for entry in world.entries.values()]
        return batch

    def _without_writing(self, job: Job, now: datetime, error: StoreError) -> Any:
        if not job.reads:
            return store_failed(error)
        try:
            with self._store.transaction(self.state.workspace) as store:
                world = World(self.state, store, now, job.actor)
                try:
                    return _decide(job.steps[-1], world, store)
                finally:
                    world.undo()
        except StoreError as unreadable:
            return store_failed(unreadable)


def store_failed(error: StoreError) -> Refusal:
    return Refusal(
        "store_failed",
        f"The hub's database failed: {error}.",
        "Nothing was changed. Check the hub's disk, then try again.",
    )


def internal_error() -> Refusal:
    return Refusal("internal_error", "The hub met a fault of its own.", "Nothing was changed. See the hub's log.")


def _decide(step: Step, world: World, store: Transaction) -> Any:
    try:
        result = step(world, store)
        settle(world)
        return result
    except Refusal as refusal:
        return refusal
    except store.FAILURES:
        raise
    except Exception:
        log.exception("A rule failed")
        return internal_error()


def _write(world: World, store: Transaction) -> None:
    for (table, key), entry in world.entries.items():
        store.put_entry(table, str(key), entry.is_live, entry.model_dump_json())
    for message in world.messages.values():
        write = store.replace_message if message.revision else store.add_message
        write(message, searchable=message.channel != NOTICES)
    for seq, type, actor, about in world.announcements:
        data = about if isinstance(about, Message) else about.public_json()
        store.add_event(seq, type, world.now.strftime("%Y-%m-%dT%H:%M:%S.%fZ"), actor, data)
    for span in world.spans:
        store.add_span(span)
    for reader, message_id in world.shown:
        store.add_shown(reader, message_id)
