"""The calls that block: each asks the queue, sleeps until its own thing changes, and asks again."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any

from iacp.hub import jobs, watchers
from iacp.hub.workspace import EVENTS, Workspace, inbox_topic
from iacp.protocol.answers import Acquired, Alarm
from iacp.protocol.commands import Acquire, Ask, AwaitWake, ListInbox, Report
from iacp.protocol.operations import Call
from iacp.protocol.records import Record
from iacp.rules.chat import questions
from iacp.rules.leases import operations as leases
from iacp.rules.world import Caller


async def until_answered(workspace: Workspace, job: jobs.Job, caller: Caller, call: Call[Any]) -> Record:
    clock = asyncio.get_running_loop().time
    until = clock() + vars(call.command)["wait"]

    async def poll(
        topics: list[Hashable], is_final: Callable[[Any], object], first: jobs.Job, again: jobs.Job
    ) -> Record:
        with workspace.watchers.watch(*topics) as changed:
            answer: Record = await workspace.submit(first)
            while not (is_final(answer) or workspace.is_closing or clock() >= until):
                retry_in = answer.retry_in if isinstance(answer, Alarm) else None
                await watchers.wait(changed, min(until, clock() + retry_in) if retry_in else until)
                answer = await workspace.submit(again)
            return answer

    # Looking again is the hub's doing, and must not bring back an agent that has left meanwhile.
    look = jobs.for_call(caller, call, arrives=False)
    match call.command:
        case ListInbox(owner=owner):
            return await poll(
                [inbox_topic(caller.id) if owner is None else EVENTS], lambda inbox: inbox.items, job, look
            )
        case AwaitWake():
            topics = [inbox_topic(caller.id), ("agent", caller.id)]
            return await poll(topics, lambda alarm: alarm.wake or not alarm.present, look, look)
        case Report():
            topics = [inbox_topic(caller.id), ("agent", caller.id)]
            return await poll(topics, lambda guidance: not guidance.is_waiting, job, look)
        case Ask():
            id = (await workspace.submit(job)).question.id
            collect = jobs.for_rule(caller, lambda world: questions.collect(world, id))
            return await poll([("request", id)], lambda asked: asked.status != "waiting", collect, collect)
        case Acquire(queue=keeps_its_place):
            answer: Acquired = await workspace.submit(job)
            if answer.lease is None or (answer.status != "queued" and answer.lease.taken_up):
                return answer
            id = answer.lease.id
            collect = jobs.for_rule(caller, lambda world: leases.collect(world, id))
            try:
                return await poll([("lease", id)], lambda latest: latest.status != "queued", collect, collect)
            except asyncio.CancelledError:
                # It hung up, so the next in the queue need not wait a minute for it.
                if not (keeps_its_place or workspace.is_closing):
                    workspace.enqueue(jobs.for_rule(caller, lambda world: leases.give_up(world, id)))
                raise
    raise TypeError(f"{call.operation.name} cannot wait")
