"""One run: clients work and watch while the nemesis strikes, and then the hub is asked what it has."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

import uvloop

from iacp.protocol import operations as ops
from iacp.sdk import IacpError
from tests.faults import workloads
from tests.faults.counter import Counter
from tests.faults.history import History, Sighting
from tests.faults.nemesis import KINDS, Nemesis
from tests.faults.workloads import CORRESPONDENTS, RESOURCES, SESSIONS, TTL, Actor

WATCHERS = ("watcher0@mac:1", "watcher1@mac:1")
# How long a hub that nothing harms may make no progress.
PATIENCE = 60


@dataclass(frozen=True)
class Plan:
    """The faults, of these `kinds` or of all, are spread evenly over the answered operations.

    A pause or a stall lasts up to `longest` seconds. The clients work for `at_least` so many, however fast the hub.
    """

    database: str
    faults: int
    operations: int
    seed: int = 1
    longest: float = 7
    at_least: float = 0
    kinds: tuple[str, ...] = ()


def record(cluster, plan, on_fault=lambda history: None):
    return uvloop.run(_Run(cluster, plan, on_fault).record())


class _Run:
    def __init__(self, cluster, plan, on_fault):
        self._cluster = cluster
        self._plan = plan
        self._on_fault = on_fault
        self._history = History(plan.database)
        self._counter = Counter()
        self._actors = []
        self._is_over = False

    async def record(self):
        history = self._history
        async with asyncio.TaskGroup() as watching:
            for identity in CORRESPONDENTS:
                await self._actor(identity, history.calls).call(ops.agents_join)
            # As a holder that dies does. Others do so by chance, which a short run cannot count on.
            mortal = self._actor("mortal@mac:1", history.calls)
            await mortal.call(ops.leases_acquire, resources=RESOURCES[:1], owner=mortal.tag(), ttl=TTL)
            watchers = [watching.create_task(self._watch(identity)) for identity in WATCHERS]
            async with asyncio.TaskGroup() as working:
                for identity, workload in self._cast().items():
                    working.create_task(self._repeat(workload, self._actor(identity, history.calls)))
                await asyncio.gather(self._harm(), asyncio.sleep(self._plan.at_least))
                self._is_over = True
            await self._take_stock()
            for identity, watcher in zip(WATCHERS, watchers, strict=True):
                await self._let_catch_up(watcher, history.sightings[identity])
        for actor in self._actors:
            await actor.client.close()
        history.counter = self._counter.read()
        return history

    def _cast(self):
        increment = partial(workloads.increment, counter=self._counter, increments=self._history.increments)
        return {
            **{f"holder{number}@mac:1": workloads.hold_a_lease for number in range(10)},
            **{f"counter{number}@mac:1": increment for number in range(3)},
            **{f"worker{number}@mac:1": workloads.do_a_task for number in range(4)},
            **dict.fromkeys(CORRESPONDENTS, workloads.correspond),
            **dict.fromkeys(SESSIONS, workloads.sleep_in_line),
        }

    def _actor(self, identity, calls):
        self._actors.append(actor := Actor(self._cluster, identity, calls, self._plan.seed))
        return actor

    async def _repeat(self, workload, actor):
        while not self._is_over:
            await workload(actor)

    async def _watch(self, identity):
        seen = self._history.sightings[identity] = []
        try:
            async for event in self._actor(identity, []).client.events(after=0):
                seen.append(Sighting.of(event))
        except IacpError as error:
            self._history.mishaps.append(f"The stream of {identity} ended after {len(seen)} events: {error.code}.")

    async def _harm(self):
        plan, history = self._plan, self._history
        nemesis = Nemesis(self._cluster, history, plan.kinds or KINDS[plan.database], plan.seed, plan.longest)
        share = -(-plan.operations // (plan.faults + 1))
        for _ in range(plan.faults):
            if not await self._let_work(share):
                return
            await asyncio.to_thread(nemesis.strike)
            self._on_fault(history)
        await self._let_work(share)

    async def _let_work(self, operations):
        """Until that many more have been answered. False if the hub has not recovered."""
        calls, clock = self._history.calls, asyncio.get_running_loop().time
        counted, deadline = len(calls), clock() + PATIENCE
        while operations > 0 and clock() < deadline:
            await asyncio.sleep(0.02)
            if answered := sum(call.answer is not None for call in calls[counted:]):
                deadline = clock() + PATIENCE
            operations, counted = operations - answered, len(calls)
        troubles = [f"{node.name} exited." for node in self._cluster.nodes if node.process.poll() is not None]
        troubles += [f"No call was answered for {PATIENCE} s."] if operations > 0 else []
        self._history.mishaps += troubles
        return not troubles

    async def _take_stock(self):
        history = self._history
        for identity in CORRESPONDENTS:
            await self._actor(identity, history.closing).call(ops.inbox_list, limit=1000)
        auditor = self._actor("auditor@mac:1", history.closing)
        for operation, fields in ((ops.messages_history, {"channel": "general"}), (ops.tasks_list, {})):
            page = await auditor.call(operation, limit=1000, **fields)
            while page and page.next:
                page = await auditor.call(operation, limit=1000, cursor=page.next, **fields)
        if last := await auditor.call(ops.leases_list, limit=1000):
            await self._read_log(auditor.client, last.seq)

    async def _read_log(self, client, newest):
        log = self._history.log
        try:
            async with asyncio.timeout(PATIENCE + newest / 500), aclosing(client.events(after=0)) as events:
                while not log or log[-1].seq < newest:
                    log.append(await anext(events))
        except (IacpError, TimeoutError) as error:
            self._history.mishaps.append(f"The log ended after {len(log)} of {newest} events: {error!r}.")

    async def _let_catch_up(self, watcher, seen):
        log, clock = self._history.log, asyncio.get_running_loop().time
        deadline = clock() + PATIENCE
        while log and not (seen and seen[-1].seq >= log[-1].seq) and not watcher.done() and clock() < deadline:
            await asyncio.wait([watcher], timeout=0.05)
        watcher.cancel()
