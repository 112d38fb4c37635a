"""The tool for sharing out work."""

from typing import Literal

from iacp.handoff import ToolResults, explain
from iacp.protocol import operations as ops
from iacp.protocol.errors import invalid
from iacp.protocol.records import Outcome, Record, Task
from iacp.server.tools.context import call, showing_what_was_missed

MOST_LISTED = 50


class Board(Record):
    tasks: list[Task]
    is_cut: bool = False


async def task(
    action: Literal["list", "create", "claim", "finish"],
    id: int | None = None,
    title: str = "",
    key: str | None = None,
    again: bool = False,
    after: list[int] | None = None,
    after_idle: list[str] | None = None,
    assignee: str | None = None,
    status: Outcome = "done",
    result: str = "",
) -> ToolResults[Board]:
    """Make sure a job is done once. create: a `title`, a `key` that catches duplicates, and what it waits for
    (`after` tasks, agents turning idle). claim: `id`, or the next ready one. finish: `id`, `status`, `result`."""
    match action:
        case "create":
            made = await call(
                ops.tasks_create(
                    title=title, key=key, again=again, after=after or [], after_idle=after_idle or [], assignee=assignee
                )
            )
            return explain(Board(tasks=[made.task]), _after_creating(made.task, made.created))
        case "claim":
            if claimed := (await call(ops.tasks_claim(id=id))).task:
                step = f'It is yours. Do it, then call task(action="finish", id={claimed.id}, result=...).'
                return explain(Board(tasks=[claimed]), step)
            return explain(Board(tasks=[]), "No task is ready for you. Go on; do not poll.")
        case "finish":
            if id is None:
                raise invalid("id", "finish needs the task's id")
            async with showing_what_was_missed("then finish the task again"):
                finished = await call(ops.tasks_finish(id=id, status=status, result=result))
            return explain(Board(tasks=[finished.task]), "Recorded. Go on.")
        case "list":
            listed = await call(ops.tasks_list(statuses=["waiting", "ready", "claimed"], limit=MOST_LISTED))
            return explain(Board(tasks=listed.tasks, is_cut=bool(listed.next)), "Claim a task before you start on it.")


def _after_creating(task: Task, is_new: bool) -> str:
    if task.status == "done":
        return "This was done already. Use its result, and do not do it again."
    if task.status == "claimed":
        return "This is claimed already. Unless you are its claimant, do not do it."
    if task.status == "waiting" or task.assignee:
        return "It is recorded, and its assignee gets mail when it is ready. Go on."
    return f'{"Created" if is_new else "It exists"}. To do it yourself, first call task(action="claim", id={task.id}).'
