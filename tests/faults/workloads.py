"""What the clients do. Each write carries a tag of its own, by which its effects are found in the log."""

import asyncio
import itertools
import random
import time

from iacp.protocol import operations as ops
from iacp.sdk import AsyncClient, HubUnavailable, Refusal
from tests.faults.history import Call

TTL = 1
MOST_WAKES = 600
RESOURCES = [f"shelf:{shelf}{box}" for shelf in "abcdef" for box in ("", "/1", "/2", "/3", "/4")]
CORRESPONDENTS = [f"correspondent{number}@mac:1" for number in range(6)]
SESSIONS = ["session0@mac:1", "session1@mac:1"]


class Actor:
    """An agent whose every call is recorded."""

    def __init__(self, cluster, identity, calls, seed):
        self.identity = identity
        self.random = random.Random(f"{seed} {identity}")
        # Shorter than the longest faults, so that some calls are given up with their outcome unknown.
        self.client = AsyncClient(cluster.url, cluster.agent_token, identity, timeout=1.5, patience=3)
        self._calls = calls
        self._tags = itertools.count()

    def tag(self):
        return f"{self.identity.partition('@')[0]}-{next(self._tags)}"

    def chance(self, probability):
        return self.random.random() < probability

    async def call(self, operation, **fields):
        """The answer, or None."""
        call = Call(self.identity, operation.name, fields, time.monotonic(), 0)
        try:
            call.answer = await self.client.call(operation(**fields))
        except HubUnavailable:
            pass
        except Refusal as refusal:
            call.refusal = None if refusal.status == 503 else refusal.code
        call.ended = time.monotonic()
        self._calls.append(call)
        return call.answer


async def hold_a_lease(actor):
    answer = await actor.call(
        ops.leases_acquire,
        resources=actor.random.sample(RESOURCES, actor.random.choice([1, 1, 2])),
        mode=actor.random.choice(["exclusive", "exclusive", "shared"]),
        owner=actor.tag(),
        ttl=TTL,
        wait=0.2 if actor.chance(0.2) else 0,
    )
    if not (answer and (lease := answer.lease)):
        return
    if lease.status == "granted":
        if actor.chance(0.02):
            return  # As a holder that dies does.
        if actor.chance(0.4):
            await actor.call(ops.leases_renew, id=lease.id)
        if actor.chance(0.2):
            await actor.call(ops.leases_list, limit=1000)
    await actor.call(ops.leases_release, id=lease.id, note=actor.tag())
    if lease.fence and actor.chance(0.1):
        await actor.call(ops.leases_check, resource=lease.resources[0], fence=lease.fence)
        await actor.call(ops.leases_renew, id=lease.id)


async def increment(actor, counter, increments):
    answer = await actor.call(ops.leases_acquire, resources=["counter:main"], owner=actor.tag(), ttl=TTL, wait=2)
    if not (answer and (lease := answer.lease)):
        return
    if lease.status == "granted":
        value = counter.read(lease.fence)
        # Holders oversleep often until one has been refused, so that even a short run has a stale write.
        if actor.chance(0.5 if all(increments) else 0.03):
            await asyncio.sleep(1.5 * TTL)
        increments.append(counter.write(value + 1, lease.fence))
    await actor.call(ops.leases_release, id=lease.id, note=actor.tag())


async def sleep_in_line(actor):
    """A coding session ends its turn behind a lease, which is then released or expires."""
    turn = await actor.call(ops.hooks_report, moment="prompt", checkout={"repo": "shop", "root": "/shop"})
    if turn and turn.receipt:
        await actor.call(ops.receipts_confirm, receipt=turn.receipt)
    wanted, expires = [f"bed:{actor.tag()}"], actor.chance(0.2)
    held = await actor.call(ops.leases_acquire, resources=wanted, owner=actor.tag(), ttl=TTL if expires else 10 * TTL)
    place = await actor.call(ops.leases_acquire, resources=wanted, owner=actor.tag(), ttl=TTL, queue=True)
    stop = await actor.call(ops.hooks_report, moment="stop")
    if not (turn and held and place and place.status == "queued" and stop and stop.is_waiting):
        return
    if not expires:
        await actor.call(ops.leases_release, id=held.lease.id, note=actor.tag())
    for _ in range(15):  # A lease that never ends is for `bounded` to find.
        standing = await actor.call(ops.leases_get, id=place.lease.id)
        if standing and standing.lease.status != "queued":
            await actor.call(ops.agents_await_wake, by="owner", per_hour=MOST_WAKES)
            break
        await asyncio.sleep(TTL / 5)
    await actor.call(ops.leases_release, id=place.lease.id, note=actor.tag())
    await asyncio.sleep(TTL)


async def correspond(actor):
    others = [each for each in CORRESPONDENTS if each != actor.identity]
    to, intent = actor.random.sample(others, actor.random.choice([1, 1, 2])), actor.random.choice(["inform", "request"])
    await actor.call(ops.messages_post, text=actor.tag(), to=to, intent=intent)
    if actor.chance(0.5) or not (inbox := await actor.call(ops.inbox_list, limit=1000)) or not inbox.items:
        return
    # Mail that is only read, and a request that is only confirmed, must be there the next time.
    if actor.chance(0.7):
        await actor.call(ops.receipts_confirm, receipt=inbox.receipt)
        if actor.chance(0.7):
            await actor.call(ops.inbox_ack, messages=[item.message_id for item in inbox.items[:100]])


async def do_a_task(actor):
    claim = await actor.call(ops.tasks_claim, owner=actor.tag(), ttl=TTL)
    if not (claim and claim.task):
        for _ in range(3):
            await actor.call(ops.tasks_create, title=actor.tag())
    elif not actor.chance(0.03):
        await actor.call(ops.tasks_finish, id=claim.task.id, lease=claim.lease.id, result=actor.tag())
