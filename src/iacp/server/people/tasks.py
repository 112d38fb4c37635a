"""Handing out a task, once the person has looked it over."""

from pydantic import BaseModel

from iacp.handoff import Conversation, Failure, ToolResults, done, wait_for_widget
from iacp.handoff.stock import Cancelled, Fact, Input, Submitted
from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.errors import Refusal
from iacp.protocol.fields import GENERAL
from iacp.server.people.chat import channel_meant_by
from iacp.server.people.needs import Listed
from iacp.server.people.views import Assignment
from iacp.server.tools.context import call

# People count characters, and the hub counts bytes, of which a character has up to four.
LONGEST_TASK = limits.TEXT_BYTES // 4
LONGEST_NAME = limits.LINE_BYTES // 4


class Created(BaseModel):
    id: int
    warning_count: int


async def hand_out_task(
    title: str, assignee: str = "", channel: str = GENERAL, after: list[int] | None = None
) -> ToolResults[None]:
    """Draft a task for the user to review and send. `title` says all that is to be done. `assignee` is an agent or a
    role; without one, an idle agent in `channel` is woken. `after` are the ids of tasks that must be done first."""
    channel = await channel_meant_by(channel)
    inputs = [
        Input(name="title", label="Task", value=title, kind="multiline", required=True, max_length=LONGEST_TASK),
        Input(name="assignee", label="For an agent or a role", value=assignee, max_length=LONGEST_NAME),
        Input(name="channel", label="Channel", value=channel, required=True, max_length=LONGEST_NAME),
    ]
    facts = [Fact(label="Starts after", value=", ".join(f"task {id}" for id in after))] if after else []
    view = Assignment(
        title="Hand out a task",
        inputs=inputs,
        facts=facts,
        after=after or [],
        submit_label="Send",
        cancel_label="Discard",
    )
    return wait_for_widget(None, view, "It has not been sent. Ask the user to review it in the widget, and stop.")


async def send_task(event: Submitted, view: Assignment, chat: Conversation[Listed]) -> ToolResults[Created]:
    text, assignee, channel = (event.values[name].strip() for name in ("title", "assignee", "channel"))
    title = limits.fitted(text, limits.LINE_BYTES, "…")
    creating = ops.tasks_create(
        title=title,
        body="" if title == text else text,
        assignee=assignee or None,
        channel=await channel_meant_by(channel),
        after=view.after,
        dispatch=not assignee,
    )
    try:
        created = await call(creating, chat.action_id, is_confirmed=True)
    except Refusal as refusal:
        if refusal.code not in ("unknown_address", "ambiguous_address"):
            raise
        raise Failure(refusal.code, refusal.detail, refusal.next_step, input="assignee") from None
    task, warnings = created.task, created.warnings
    sent = f"Sent as task {task.id}, for {task.assignee or f'any agent in {task.channel}'}."
    view.outcome = " ".join([f"Saved as task {task.id}.", *warnings]) if warnings else sent
    return done(Created(id=task.id, warning_count=len(warnings)))


async def discard_task(event: Cancelled, view: Assignment) -> ToolResults[None]:
    view.outcome = "Discarded."
    return done(None)
