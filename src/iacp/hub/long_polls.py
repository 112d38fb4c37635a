"""The calls that block: each asks the queue, sleeps until its own thing changes, and asks again."""

import asyncio
from typing import Any

from iacp.hub import jobs, watchers
from iacp.hub.workspace import EVENTS, Workspace, inbox_topic
from iacp.protocol.answers import Acquired, Alarm, Asked, Inbox
from iacp.protocol.commands import Acquire, Ask, AwaitWake, ListInbox
from iacp.protocol.operations import Call
from iacp.protocol.records import Record
from iacp.rules.chat import questions
from iacp.rules.leases import operations as leases
from iacp.rules.world import Caller


async def until_answered(workspace: Workspace, job: jobs.Job, caller: Caller, call: Call[Any]) -> Record:
    match call.command:
        case ListInbox():
            return await _for_mail(workspace, caller, call, call.command)
        case Acquire():
            return await _for_lease(workspace, job, caller, call.command)
        case Ask():
            return await _for_answer(workspace, job, caller, call.command)
        case AwaitWake():
            return await _for_wake(workspace, jobs.for_call(caller, call), call.command)
    raise TypeError(f"{call.operation.name} cannot wait")


async def _for_mail(workspace: Workspace, caller: Caller, call: Call[Any], command: ListInbox) -> Inbox:
    until = asyncio.get_running_loop().time() + command.wait
    job = jobs.for_call(caller, call)
    with workspace.watchers.watch(inbox_topic(caller.id) if command.owner is None else EVENTS) as changed:
        while True:
            inbox: Inbox = await workspace.submit(job)
            if inbox.items or workspace.is_closing or not await watchers.wait(changed, until):
                return inbox
            # Looking again is the hub's doing, and must not bring back an agent that has left meanwhile.
            job = jobs.for_call(caller, call, arrives=False)


async def _for_wake(workspace: Workspace, job: jobs.Job, command: AwaitWake) -> Alarm:
    clock = asyncio.get_running_loop().time
    until = clock() + command.wait
    with workspace.watchers.watch(inbox_topic(job.actor), ("agent", job.actor)) as changed:
        while True:
            alarm: Alarm = await workspace.submit(job)
            if alarm.wake or not alarm.present or workspace.is_closing or clock() >= until:
                return alarm
            await watchers.wait(changed, min(until, clock() + (alarm.retry_in or command.wait)))


async def _for_answer(workspace: Workspace, job: jobs.Job, caller: Caller, command: Ask) -> Asked:
    until = asyncio.get_running_loop().time() + command.wait
    asked: Asked = await workspace.submit(job)
    id = asked.question.id
    collect = jobs.for_rule(caller, lambda world: questions.collect(world, id))
    with workspace.watchers.watch(("request", id)) as changed:
        while True:
            latest: Asked = await workspace.submit(collect)
            if latest.status != "waiting" or workspace.is_closing or not await watchers.wait(changed, until):
                return latest


async def _for_lease(workspace: Workspace, job: jobs.Job, caller: Caller, command: Acquire) -> Acquired:
    until = asyncio.get_running_loop().time() + command.wait
    answer: Acquired = await workspace.submit(job)
    if answer.lease is None or (answer.status != "queued" and answer.lease.taken_up):
        return answer
    id = answer.lease.id
    collect = jobs.for_rule(caller, lambda world: leases.collect(world, id))
    try:
        with workspace.watchers.watch(("lease", id)) as changed:
            while True:
                latest: Acquired = await workspace.submit(collect)
                if latest.status != "queued" or workspace.is_closing or not await watchers.wait(changed, until):
                    return latest
    except asyncio.CancelledError:
        # It hung up, and had not asked to keep its place: the next in line need not wait a minute for it.
        if not (command.queue or workspace.is_closing):
            workspace.enqueue(jobs.for_rule(caller, lambda world: leases.give_up(world, id)))
        raise
