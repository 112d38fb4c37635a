"""What happened while a person was away, read off the events, and what is still open."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal

from iacp.protocol.answers import Happening, Summary
from iacp.protocol.commands import GetSummary
from iacp.protocol.identity import HUB, is_agent, is_person, short_name
from iacp.protocol.limits import fitted
from iacp.protocol.records import Lease, Pause, Request, Task
from iacp.rules import attention, tasks, wording
from iacp.rules.waits import waits_of
from iacp.rules.world import Caller, History, Later, World

MOST_READ = 2_000
MOST_OPEN = 100
_TYPES = (
    *("task.done", "task.failed", "task.cancelled", "request.answered"),
    *("lease.revoked", "lease.upheld", "lease.expired", "pause.set", "pause.lifted"),
)

Heading = Literal["finished", "decided", "failed"]


def get(world: World, caller: Caller, command: GetSummary) -> Later[Summary]:
    since, still_open = world.now - timedelta(seconds=command.seconds), list(_open(world, caller))[:MOST_OPEN]

    def answer(history: History) -> Summary:
        events = history.latest_events(_TYPES, since, world.now, MOST_READ)
        lists: dict[Heading, list[Happening]] = {"finished": [], "decided": [], "failed": []}
        for type, at, actor, data in reversed(events):
            if told := _told(history, type, _name(actor), data):
                lists[told[0]].append(Happening(at=datetime.fromisoformat(at), text=told[1]))
        return Summary.model_validate({**lists, "open": still_open, "is_cut": len(events) == MOST_READ})

    return Later(answer)


def _told(history: History, type: str, actor: str, data: str) -> tuple[Heading, str] | None:
    match type.split("."):
        case "task", status:
            task = Task.model_validate_json(data)
            result = f": {_said(task.result)}" if task.result else ""
            if status == "done":
                return "finished", f"{actor} did {_titled(task)}{result}"
            if status == "failed":
                return "failed", f"{actor} could not do {_titled(task)}{result}"
            return "decided", f"{actor} cancelled {_titled(task)}{result}"
        case "request", _:
            return _answered(history, Request.model_validate_json(data))
        case "pause", change:
            pause = Pause.model_validate_json(data)
            return "decided", pause.text if change == "set" else f"{actor} lifted the pause that {pause.by} had set."
    lease = Lease.model_validate_json(data)
    what, holder = wording.some(lease.resources), _name(lease.holder)
    if type == "lease.upheld":
        return "decided", f"{actor} left {what} with {holder}"
    if type == "lease.revoked":
        return "decided", f"{actor} took {what} from {holder}{_aside(lease.note)}"
    if lease.kind == "claim":
        return "failed", f"{holder} let its claim on {what.replace(':', ' ')} lapse"
    is_news = lease.kind == "explicit" and is_agent(lease.holder)
    return ("failed", f"{holder} let its lease on {what} expire{_aside(lease.reason)}") if is_news else None


def _answered(history: History, request: Request) -> tuple[Heading, str] | None:
    asked, answer = history.message(request.message_id), history.message(request.answer or 0)
    if not (asked and answer) or asked.deleted or answer.deleted:
        return None
    text = f"{_name(answer.sender)} answered {_name(asked.sender)} ({_said(asked.text, 80)}): "
    is_work_done = is_person(asked.sender) and is_agent(answer.sender) and not asked.options
    return "finished" if is_work_done else "decided", text + _said(answer.text)


def _open(world: World, caller: Caller) -> Iterator[Happening]:
    """The needs first, then whoever waits without being one, then the tasks."""
    needs = attention.needs_of(world, caller.id)
    for need in needs:
        yield Happening(at=need.since, text=f"{need.title} ({need.detail}). {need.next_step}".replace(" ().", "."))
    yield from (Happening(at=each.at, text=each.text) for each in world.state.pauses.all())
    listed = {agent for need in needs for agent in need.holds_up} | {need.task.id for need in needs if need.task}
    for agent in (each for each in world.state.agents.all() if each.state == "idle" and each.id not in listed):
        if wait := next(waits_of(world, agent), None):
            yield Happening(at=wait.since, text=f"{_name(agent.id)}: {wait.text}")
    for task in (each for status in reversed(tasks.OPEN) for each in world.state.tasks_that_are[status][:MOST_OPEN]):
        if task.id not in listed:
            by = f" by {_name(task.claimant)}" if task.claimant else ""
            yield Happening(at=task.created_at, text=f"{_titled(task)} is {task.status}{by}")


def _name(identity: str) -> str:
    return short_name(identity) if is_agent(identity) else "the hub" if identity == HUB else identity


def _titled(task: Task) -> str:
    return f"task {task.id}{_aside(task.title)}"


def _aside(text: str) -> str:
    return f" ({_said(text, 100)})" if text else ""


def _said(text: str, size: int = 200) -> str:
    """For a person, and so without the escapes that a prompt needs."""
    return '"' + fitted(" ".join(text.split()), size, "…") + '"'
