"""The workspaces that this node serves: opening them, keeping up with other nodes, and tidying them."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from iacp.hub.config import ConfigFile, Retention
from iacp.hub.engine import Engine, stamp, store_failed
from iacp.hub.jobs import Job
from iacp.hub.workspace import Workspace
from iacp.protocol.errors import Refusal
from iacp.protocol.identity import HUB
from iacp.rules import clock_steps
from iacp.rules.world import World
from iacp.store import pruning
from iacp.store.database import StoreError
from iacp.store.store import Store
from iacp.store.transaction import Transaction

log = logging.getLogger(__name__)

T = TypeVar("T")

SWEEP_EVERY = 60


class Workspaces:
    def __init__(self, store: Store, config: ConfigFile) -> None:
        self._store = store
        self._config = config
        self._writer = ThreadPoolExecutor(1, "iacp-writer")
        self._readers = ThreadPoolExecutor(2, "iacp-reader")
        self._open: dict[str, Workspace] = {}
        for name in store.workspaces():
            self.open(name).stir()
        self._chores = [asyncio.create_task(store.gossip(self._on_news)), asyncio.create_task(self._sweep())]

    def __iter__(self) -> Iterator[Workspace]:
        return iter(list(self._open.values()))

    def get(self, name: str) -> Workspace | None:
        return self._open.get(name)

    def open(self, name: str) -> Workspace:
        if name not in self._open:
            engine = Engine(self._store, name, lambda: self._config.current().policy)
            self._open[name] = Workspace(engine, self._writer, lambda version: self._store.hint(name, version))
        return self._open[name]

    async def catch_up(self, name: str | None = None) -> None:
        """With what other nodes have committed, in that workspace or in all. It may be one that they created."""
        if not self._store.is_shared:
            return
        if name not in self._open:
            for each in await self.reading(self._store.workspaces):
                self.open(each)
        for workspace in self:
            if name in (None, workspace.state.workspace):
                await workspace.submit(Job(HUB, lambda world, store: None, reads=True))

    async def reading(self, read: Callable[[], T]) -> T:
        return await _in_thread(self._readers, read)

    async def writing(self, write: Callable[[], T]) -> T:
        return await _in_thread(self._writer, write)

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.wait(self._chores)
        for workspace in self:
            await workspace.close()
        self._readers.shutdown()
        self._writer.shutdown()

    def _on_news(self, name: str, version: int, is_hint: bool) -> None:
        workspace = self._open.get(name) if is_hint else self.open(name)
        # A call catches up by itself, so only those who wait need the haste. The poll keeps the timers true.
        if workspace and workspace.version != version and (workspace.watchers.are_waiting or not is_hint):
            workspace.stir()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_EVERY)
            for workspace in self:
                step = Job(HUB, Sweep(self._config.current().retention).step)
                with suppress(Refusal):  # The engine has logged it.
                    while await workspace.submit(step):
                        pass


async def _in_thread(threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(threads, work)
    except StoreError as error:
        raise store_failed(error) from None


class Sweep:
    """Forgets what is old in one workspace, and nothing that is open. Run `step` as a job until it gives False."""

    def __init__(self, retention: Retention) -> None:
        self._retention = retention
        self._after: int | None = 0

    def step(self, world: World, store: Transaction) -> bool:
        if pruning.drop_replays(store, world.now.timestamp()):
            return True
        if self._retention.events is None or not clock_steps.may_forget(world):
            return False
        before = world.now - timedelta(seconds=self._retention.events)
        if pruning.drop_events(store, stamp(before), stamp(world.now)) or pruning.drop_spans(store, before.timestamp()):
            return True
        if versions := pruning.drop_entries(store, before.timestamp()):
            # A node that has not come this far can no longer learn that they were closed.
            world.state.counters["pruned"] = max(world.last("pruned"), *versions)
            return True
        # Last, because events refer to them.
        return self._drop_messages(world, store)

    def _drop_messages(self, world: World, store: Transaction) -> bool:
        if self._retention.messages is None or self._after is None:
            return False
        now = world.now.timestamp()
        threads, self._after = pruning.old_threads(store, self._after, now - self._retention.messages, now)
        pruning.drop_threads(store, [thread for thread in threads if thread not in world.state.mail_in])
        return self._after is not None
