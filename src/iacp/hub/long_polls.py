"""The calls that block: each asks the queue, sleeps until its own thing changes, and asks again."""

import asyncio
from collections.abc import Hashable
from typing import Any

from iacp.hub import jobs, watchers
from iacp.hub.workspace import EVENTS, Workspace, inbox_topic
from iacp.protocol.answers import Acquired, Alarm, is_pending
from iacp.protocol.commands import Acquire, Ask, AwaitWake, ListInbox, Report
from iacp.protocol.operations import Call
from iacp.protocol.records import Record
from iacp.rules.chat import questions
from iacp.rules.leases import operations as leases
from iacp.rules.world import Caller


async def until_answered(workspace: Workspace, job: jobs.Job, caller: Caller, call: Call[Any]) -> Record:
    clock = asyncio.get_running_loop().time
    until = clock() + vars(call.command)["wait"]

    async def poll(topics: list[Hashable], first: jobs.Job, again: jobs.Job) -> Record:
        with workspace.watchers.watch(*topics) as changed:
            answer: Record = await workspace.submit(first)
            while is_pending(answer) and not workspace.is_closing and clock() < until:
                retry_in = answer.retry_in if isinstance(answer, Alarm) else None
                await watchers.wait(changed, min(until, clock() + retry_in) if retry_in else until)
                answer = await workspace.submit(again)
            return answer

    def hang_up(asking: asyncio.Future[Acquired]) -> None:
        """The next in line need not wait a minute for it. But one that sent a key retries, as after a proxy's cut."""
        if not (asking.cancelled() or asking.exception()) and (lease := asking.result().lease):
            workspace.enqueue(jobs.for_rule(caller, lambda world: leases.hang_up(world, lease.id, bool(job.key))))

    # Looking again is the hub's doing, and must not bring back an agent that has left meanwhile.
    look = jobs.for_call(caller, call, arrives=False)
    news = [inbox_topic(caller.id), ("agent", caller.id)]
    match call.command:
        case ListInbox(owner=owner):
            return await poll([inbox_topic(caller.id) if owner is None else EVENTS], job, look)
        case AwaitWake():
            return await poll(news, look, look)
        case Report():
            # Under a key that was used before, this is an old answer.
            guidance: Record = await workspace.submit(job)
            return await poll(news, look, look) if is_pending(guidance) else guidance
        case Ask():
            id = (await workspace.submit(job)).question.id
            collect = jobs.for_rule(caller, lambda world: questions.collect(world, id))
            return await poll([("request", id)], collect, collect)
        case Acquire(queue=keeps_its_place):
            asking: asyncio.Future[Acquired] = asyncio.ensure_future(workspace.submit(job))
            try:
                answer = await asyncio.shield(asking)
                if answer.lease is None or (answer.status != "queued" and answer.lease.taken_up):
                    return answer
                id = answer.lease.id
                collect = jobs.for_rule(caller, lambda world: leases.collect(world, id))
                return await poll([("lease", id)], collect, collect)
            except asyncio.CancelledError:
                if not (keeps_its_place or workspace.is_closing):
                    # It may have hung up before its place was even committed.
                    asking.add_done_callback(hang_up)
                raise
    raise TypeError(f"{call.operation.name} cannot wait")
