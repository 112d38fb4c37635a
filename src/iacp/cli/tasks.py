"""Creating, claiming, finishing and listing tasks."""

from pathlib import Path
from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.chat import InChannel, printing_what_was_missed
from iacp.cli.options import duration_option, text_in
from iacp.cli.output import AsJson, complain, excerpt, print_json, print_table, say
from iacp.coding import clients
from iacp.protocol import limits
from iacp.protocol.records import Outcome, Task, TaskStatus
from iacp.sdk.leases import new_owner

OPEN: list[TaskStatus] = ["waiting", "ready", "claimed"]

app = typer.Typer(help="Create, claim, finish and list tasks.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def create(
    title: str,
    body: Annotated[str, typer.Option(help="All that is to be done, or - to read it from standard input.")] = "",
    body_file: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A file with the body.")] = None,
    dispatch: Annotated[bool, typer.Option("--dispatch", help="Wake one idle agent for it, once it is ready.")] = False,
    key: Annotated[str | None, typer.Option(help="An open or just done task with this key is given instead.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Create it even so.")] = False,
    after: Annotated[list[int] | None, typer.Option(metavar="ID", help="Wait for this task.")] = None,
    after_idle: Annotated[list[str] | None, typer.Option(metavar="AGENT", help="Wait for it to turn idle.")] = None,
    assignee: Annotated[str | None, typer.Option(help="Gets mail when it is ready.")] = None,
    channel: InChannel = None,
    as_json: AsJson = False,
) -> None:
    """Make a task."""
    if body and body_file:
        raise typer.BadParameter("Give the body once.", param_hint="--body-file")
    made = context.hub().tasks.create(
        title=title,
        body=text_in(body_file, "--body") if body_file or body == "-" else body,
        dispatch=dispatch,
        key=key,
        again=again,
        after=after or [],
        after_idle=after_idle or [],
        assignee=assignee,
        channel=channel or context.channel(),
    )
    if as_json:
        print_json(made)
    else:
        result = f" Result: {made.task.result}" if made.task.result else ""
        state = f"{'is' if made.created else 'has that key, and is'} {made.task.status}"
        say(f"Task {made.task.id} {state}.{result}{_dispatched(made.task)}")
        for warning in made.warnings:
            complain(warning)


@app.command()
def claim(
    id: Annotated[int | None, typer.Argument(help="Default: the next ready one.")] = None,
    ttl: Annotated[float, duration_option("Until when it is yours; see `iacp lease renew`.")] = limits.DEFAULT_TTL,
    as_json: AsJson = False,
) -> None:
    """Become a task's one claimant. Exits 1 if another has it, or none is ready."""
    # Two scripts under one name must not both get it.
    claimed = context.hub().tasks.claim(id=id, ttl=ttl, owner=None if clients.enclosing() else new_owner())
    if as_json:
        print_json(claimed)
    elif claimed.task and claimed.lease:
        say(f"Task {claimed.task.id} is yours, under lease {claimed.lease.id}: {claimed.task.title}")
        if claimed.task.body:
            say(claimed.task.body)
    else:
        complain("No task is ready.")
    raise typer.Exit(0 if claimed.task else 1)


@app.command()
def finish(
    id: int,
    status: Annotated[Outcome, typer.Option(help="How it ended.")] = "done",
    result: Annotated[str, typer.Option(help="For its creator, and whoever asks for it again.")] = "",
    lease: Annotated[int | None, typer.Option(metavar="ID", help="Only if this is still its claim.")] = None,
) -> None:
    """End a task that you claimed, or cancel one."""
    with printing_what_was_missed(hub := context.hub()):
        say(f"Task {id} is {hub.tasks.finish(id=id, status=status, result=result, lease=lease).task.status}.")


@app.command("list")
def list_tasks(as_json: AsJson = False) -> None:
    """List the tasks that are open or ended within a day."""
    found = [task for page in context.pages(context.hub().tasks.list) for task in page.tasks]
    if as_json:
        print_json({"tasks": found})
    else:
        print_tasks(found)


def print_tasks(found: list[Task]) -> None:
    print_table("Tasks", ["Id", "Title", "Status", "Who", "Result"], map(_task_row, found), "None.")


def _dispatched(task: Task) -> str:
    if not (task.dispatch and task.status in ("ready", "waiting")):
        return ""
    return f" The next idle agent will be woken for it{' once it is ready' * (task.status == 'waiting')}."


def _task_row(task: Task) -> list[str]:
    waits = f" for {', '.join(map(str, task.waits_for))}" if task.status == "waiting" else ""
    who = task.claimant or task.assignee or task.offered_to or ""
    return [str(task.id), excerpt(task.title), task.status + waits, who, excerpt(task.result)]
