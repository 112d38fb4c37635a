"""Tasks: who does a job is a fact in the hub, and so is what the job waits for."""

from collections.abc import Iterator
from difflib import get_close_matches

from iacp.protocol import limits
from iacp.protocol.answers import ClaimedTask, CreatedTask, OneTask, Tasks
from iacp.protocol.commands import ClaimTask, CreateTask, FinishTask, GetTask, ListTasks
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.rules import addresses, wording
from iacp.rules.entries import AgentEntry, BodyEntry, LeaseEntry, Notice, TaskEntry
from iacp.rules.leases import lifecycle
from iacp.rules.mail import delivery, receipts
from iacp.rules.mail.kinds import effects_of
from iacp.rules.pagination import page
from iacp.rules.world import Caller, World

OPEN = ("waiting", "ready", "claimed")
UNREAD_AT_ONCE = 20


def create(world: World, caller: Caller, command: CreateTask) -> CreatedTask:
    earlier = [_known(world, id) for id in dict.fromkeys(command.after)]
    agents = list({agent.id: agent for agent in (_upstream(world, each) for each in command.after_idle)}.values())
    assignee = addresses.resolve(world, command.assignee).name if command.assignee else None
    if assignee and command.dispatch:
        raise invalid("dispatch", "a task has an assignee or is dispatched, not both")
    twins = [each for each in world.state.tasks_keyed[command.key] if each.status in (*OPEN, "done")]
    if twins and not command.again:
        return CreatedTask(task=twins[-1], created=False)
    if sum(map(world.state.tasks_that_are.count, OPEN)) >= limits.OPEN_TASKS:
        raise Refusal("over_limit", f"A workspace has at most {limits.OPEN_TASKS:,} open tasks.", "Cancel some.")
    waits_for: list[int | str] = [each.id for each in earlier if each.status != "done"]
    waits_for += [agent.id for agent in agents if not _has_finished(agent)]
    task = TaskEntry(
        id=world.next("task"),
        title=command.title,
        status="waiting" if waits_for else "ready",
        key=command.key,
        channel=command.channel or addresses.home_channel(world, caller),
        creator=caller.id,
        assignee=assignee,
        after=[each.id for each in earlier],
        after_idle=[agent.id for agent in agents],
        waits_for=waits_for,
        created_at=world.now,
        dispatch=command.dispatch,
        in_person=caller.is_in_person(),
    )
    if command.body:
        world.put(BodyEntry(id=task.id, text=command.body))
    task = _change(world, "task.created", task)
    for failed in (each for each in earlier if each.status in ("failed", "cancelled")):
        _tell_of_failure(world, task, failed)
    for gone in (agent for agent in agents if agent.has_vanished):
        _tell_of_vanishing(world, task, gone)
    task = task if waits_for else _tell_the_assignee(world, task)
    return CreatedTask(task=_whole(world, task), created=True, warnings=list(_doubts_about(world, task)))


def _doubts_about(world: World, task: TaskEntry) -> Iterator[str]:
    """Why nobody may get it."""
    if task.assignee:
        if addresses.is_gone(world, assignee := addresses.resolve(world, task.assignee)):
            yield f"{task.assignee} {'has no holder' if assignee.role else 'has left'}, so nobody is told of it now."
    elif task.channel not in (channels := {each for agent in world.state.agents.all() for each in agent.channels}):
        near = get_close_matches(task.channel, channels, n=1)
        yield f"No agent is in {task.channel}, so it waits for one to come." + "".join(
            f" Did you mean {each}?" for each in near
        )


def claim(world: World, caller: Caller, command: ClaimTask) -> ClaimedTask:
    task = _next_ready(world, caller) if command.id is None else _known(world, command.id)
    if task is None:
        return ClaimedTask()
    if task.status == "waiting":
        detail = f"Task {task.id} still waits for {wording.some([str(each) for each in task.waits_for])}."
        raise Refusal("not_ready", detail, "Claim it when it is ready.")
    held = world.state.leases.get(task.claim or 0)
    if task.status != "ready" and not (held and held.party == (caller.id, command.owner)):
        fate = f"is claimed by {task.claimant}" if task.status == "claimed" else f"is {task.status}"
        raise Refusal("already_claimed", f"Task {task.id} {fate}.", "Do not do it.")
    if not (held or _may_take(world, caller, task)):
        raise Refusal("forbidden", f"Task {task.id} is assigned to {task.assignee}.", "Leave it to them.")
    lease = lifecycle.claim(world, caller.id, f"task:{task.id}", command.ttl, command.owner)
    if not held:
        task = _change(
            world, "task.claimed", _unoffered(task).but(status="claimed", claimant=caller.id, claim=lease.id)
        )
    return ClaimedTask(task=_whole(world, task), lease=lease)


def finish(world: World, caller: Caller, command: FinishTask) -> OneTask:
    task = _known(world, command.id)
    # Two jobs may share an identity, and one that names its claim cannot finish the other's.
    is_claimant = task.claimant == caller.id and command.lease in (None, task.claim)
    may_cancel = command.status == "cancelled" and (task.creator == caller.id or not caller.is_agent)
    if task.status == command.status and (is_claimant or may_cancel):
        return OneTask(task=task)
    if task.status not in OPEN or not (is_claimant or may_cancel):
        detail = f"Task {task.id} is {task.status}, and you hold no claim on it."
        raise Refusal("claim_lost", detail, "Stop working on it. If it is ready, claim it and then finish it.")
    if is_claimant and caller.is_agent:
        _check_mail_is_read(world, caller)
    if task.claim and task.status == "claimed":
        lifecycle.end(world, world.state.leases[task.claim], "released", command.status)
    ended = _unoffered(task).but(status=command.status, result=command.result, finished_at=world.now)
    result = f" Result: {wording.gist(ended.result, 1000)}" if ended.result else ""
    readers: dict[str, Notice] = {task.claimant or caller.id: "task_cancelled"}
    readers |= dict.fromkeys(_waiting_for(world, task), "task_ended")
    for reader, kind in readers.items():
        if reader != caller.id:
            delivery.notify(world, reader, kind, f"{caller.id} marked {wording.task(task)} as {ended.status}.{result}")
    return OneTask(task=_change(world, f"task.{ended.status}", ended))


def get(world: World, caller: Caller, command: GetTask) -> OneTask:
    return OneTask(task=_whole(world, _known(world, command.id)))


def list_tasks(world: World, caller: Caller, command: ListTasks) -> Tasks:
    wanted = (each for each in world.state.tasks.all() if each.status in (command.statuses or [each.status]))
    tasks, cursor = page(wanted, command)
    return Tasks(tasks=list(tasks), next=cursor, seq=world.seq)


def replay_creation(world: World, answer: CreatedTask) -> CreatedTask:
    return CreatedTask(task=_whole(world, _known(world, answer.task.id)), created=answer.created)


def replay_claim(world: World, answer: ClaimedTask) -> ClaimedTask:
    if answer.task is None or answer.lease is None:
        return answer
    return ClaimedTask(task=_whole(world, _known(world, answer.task.id)), lease=lifecycle.present(world, answer.lease))


def claim_ended(world: World, lease: LeaseEntry, id: int) -> None:
    """Unless finishing ended it, the task is ready again."""
    task = world.state.tasks[id]
    if (task.status, task.claim) != ("claimed", lease.id):
        return
    passed_over = [*task.passed_over, lease.holder] if task.dispatch else []
    task = _change(world, "task.ready", task.but(status="ready", claimant=None, claim=None, passed_over=passed_over))
    if (task.creator, lease.status) != (lease.holder, "released"):
        text = f"The claim of {lease.holder} on {wording.task(task)} was {lease.status} before it was finished."
        delivery.notify(world, task.creator, "claim_lapsed", f"{text} It is ready again.")
    # An assignee that gave it back needs no telling that it is there.
    if lease.status == "expired" or not _is_assigned_to(world, task, lease.holder):
        _tell_the_assignee(world, task)


def task_ended(world: World, ended: TaskEntry) -> None:
    waiting = world.state.tasks_waiting_for[ended.id]
    reached = {task.id for task in waiting}
    for task in waiting:
        if ended.status == "done":
            _stop_waiting(world, task, ended.id)
        else:
            _tell_of_failure(world, task, ended)
            further = [each for each in world.state.tasks_waiting_for[task.id] if each.id not in reached]
            reached.update(each.id for each in further)
            waiting.extend(further)


def agent_changed(world: World, agent: AgentEntry) -> None:
    for task in world.state.tasks_waiting_for[agent.id]:
        if _has_finished(agent):
            _stop_waiting(world, task, agent.id)
        elif agent.has_vanished:
            _tell_of_vanishing(world, task, agent)


def hand_to(world: World, task: TaskEntry, inbox: str, role: str | None = None) -> TaskEntry:
    """The notice speaks with the voice of the task's creator."""
    verb = "assigned" if task.assignee else "has handed"
    text = f"{task.creator} {verb} you {wording.task(task)}, and it is ready. Claim it before you start"
    text += f': the iacp tool task(action="claim", id={task.id}) gives all of it.'
    voice = {"on_behalf_of": delivery.person_behind(world, task.creator), "in_person": task.in_person}
    return world.put(task.but(notice=delivery.notify(world, inbox, "task_ready", text, role=role, **voice)))


def remind_of_unfinished(world: World, agent: AgentEntry) -> None:
    """Once for each dispatched task. Left as it is, the task would be done again when its claim lapsed."""
    for task in claimed_by(world, agent.id):
        if task.dispatch and not task.is_reminded:
            text = f"You have claimed {wording.task(task)}, and not finished it. If it is done or has failed, say so"
            text += f' with task(action="finish", id={task.id}, ...). Otherwise go on with it.'
            world.put(task.but(is_reminded=True, notice=delivery.notify(world, agent.id, "task_unfinished", text)))


def claimed_by(world: World, agent: str) -> list[TaskEntry]:
    claims = (each.resources[0].partition(":") for each in world.state.claims_of[agent])
    return [world.state.tasks[int(id)] for work, _, id in claims if work == "task"]


def _whole(world: World, task: TaskEntry) -> TaskEntry:
    body = world.find(BodyEntry, task.id)
    return task.but(body=body.text) if body else task


def _unoffered(task: TaskEntry) -> TaskEntry:
    return task.but(offered_to=None, dispatch_at=None, is_reminded=False)


def _change(world: World, type: str, task: TaskEntry) -> TaskEntry:
    return world.announce(type, task.but(seq=world.seq + 1))


def _known(world: World, id: int) -> TaskEntry:
    if task := world.find(TaskEntry, id):
        return task
    raise not_found(f"task {id}", "List the tasks to see their ids.")


def _upstream(world: World, address: str) -> AgentEntry:
    if agent := world.find(AgentEntry, addresses.resolve(world, address).inbox):
        return agent
    raise invalid("after_idle", f"{address} is no agent, or a role that nobody holds")


def _has_finished(agent: AgentEntry) -> bool:
    return agent.state in ("idle", "offline") and not agent.has_vanished


def _is_assigned_to(world: World, task: TaskEntry, identity: str) -> bool:
    return any(each.inbox == identity for each in addresses.candidates(world, task.assignee or ""))


def _may_take(world: World, caller: Caller, task: TaskEntry) -> bool:
    """Anyone may, unless it is assigned to another who is here."""
    assignees = addresses.candidates(world, task.assignee or "")
    return all(each.inbox == caller.id or addresses.is_gone(world, each) for each in assignees)


def _next_ready(world: World, caller: Caller) -> TaskEntry | None:
    """The oldest that is meant for the caller, else for nobody. An agent in a checkout keeps to its channels."""
    ready, agent = world.state.tasks_that_are["ready"], world.state.agents.get(caller.id)
    channels = agent.channels if agent and agent.checkout else None
    own = (task for task in ready if task.offered_to == caller.id or _is_assigned_to(world, task, caller.id))
    open_to_all = (task for task in ready if not task.assignee and (channels is None or task.channel in channels))
    return next(own, None) or min(open_to_all, key=lambda task: task.offered_to is not None, default=None)


def _check_mail_is_read(world: World, caller: Caller) -> None:
    unread = [item.message_id for item in world.state.unread_of[caller.id] if effects_of(item).holds]
    if unread := unread[:UNREAD_AT_ONCE]:
        raise Refusal(
            "unread_mail",
            "You have unread mail, which may change this task, so it is not finished yet.",
            "Read `missed`, act on it, and then finish the task with this `receipt`.",
            missed=[world.message(id).model_dump(mode="json") for id in unread],
            receipt=receipts.issue(world, caller, unread),
        )


def _stop_waiting(world: World, task: TaskEntry, met: int | str) -> None:
    rest = [each for each in task.waits_for if each != met]
    if rest:
        world.announce("task.changed", task.but(waits_for=rest))
    else:
        _tell_the_assignee(world, _change(world, "task.ready", task.but(waits_for=[], status="ready")))


def _tell_the_assignee(world: World, task: TaskEntry) -> TaskEntry:
    for each in addresses.candidates(world, task.assignee or ""):
        task = hand_to(world, task, each.inbox, each.role)
    return task


def _waiting_for(world: World, task: TaskEntry) -> list[str]:
    """Its creator and, while it is not ready, an assignee that has been told to wait."""
    assignees = addresses.candidates(world, task.assignee or "") if task.status == "waiting" else []
    present = [each.inbox for each in assignees if each.inbox in world.state.agents]
    return list(dict.fromkeys([addresses.heir_of(world, task.creator), *present]))


def _tell_of_failure(world: World, task: TaskEntry, failed: TaskEntry) -> None:
    why = f"will not become ready: it depends on {wording.task(failed)}, which ended as {failed.status}."
    _tell_of_stall(world, task, why, "Cancel it, and create it again if it is still needed.")


def _tell_of_vanishing(world: World, task: TaskEntry, agent: AgentEntry) -> None:
    why = f"waits for {agent.id} to turn idle, but that agent vanished while at work."
    _tell_of_stall(world, task, why, "The task goes on waiting unless you cancel it.")


def _tell_of_stall(world: World, task: TaskEntry, why: str, creators_step: str) -> None:
    for index, reader in enumerate(_waiting_for(world, task)):
        step = "Do not wait for it." if index else creators_step
        delivery.notify(world, reader, "task_stalled", f"Your {wording.task(task)} {why} {step}")
