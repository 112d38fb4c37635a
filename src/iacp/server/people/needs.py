"""What needs the person: the list, one question, and one conflict."""

from typing import Literal

from pydantic import BaseModel

from iacp.handoff import Conversation, Failure, ToolResults, done, wait_for_widget
from iacp.handoff.stock import Cancelled, Confirmed
from iacp.protocol import operations as ops
from iacp.server.people import decisions, views
from iacp.server.people.views import AgentLine, Answered, Conflict, Overview, Question, Refreshed, Row, Settled
from iacp.server.tools.context import call

MOST_AGENTS = 50


class Listed(BaseModel):
    """The list as it was last shown, so that "the second one" means what the user sees."""

    items: list[tuple[str, int | None]] | None = None


class Situation(BaseModel):
    needs: list[Row]
    needs_not_listed: int
    unread_messages: int
    agents: list[AgentLine]
    pauses: list[str]


class Item(BaseModel):
    number: int


class Matter(BaseModel):
    about: str
    outcome: str | None = None


async def what_needs_me(chat: Conversation[Listed]) -> ToolResults[Situation]:
    """Show what the user's agents are doing, and a numbered list of what is stuck until the user acts."""
    view, unread = await _overview(chat.state)
    situation = Situation(
        needs=view.rows, needs_not_listed=view.more, unread_messages=unread, agents=view.agents, pauses=view.pauses
    )
    step = (
        "The user sees this in a widget, in the hub's order. Say in a sentence or two what comes first, or that "
        "nothing needs them, and stop. If they name an item, call answer_question or settle_conflict with its number."
    )
    return wait_for_widget(situation, view, step)


async def update_overview(view: Overview) -> None:
    """Rows keep their places and numbers."""
    await _update_agents(view)
    for row in view.rows:
        if row.id is not None and row.outcome is None:
            look = decisions.outcome_of_question if row.kind == "question" else decisions.outcome_of_conflict
            row.outcome = await look(row.id)


async def answer_listed(event: Answered, view: Overview, chat: Conversation[Listed]) -> ToolResults[Item]:
    row = view.row_for(event)
    row.outcome = row.outcome or await decisions.answer(event, chat.action_id)
    return wait_for_widget(Item(number=row.number), view)


async def settle_listed(event: Settled, view: Overview, chat: Conversation[Listed]) -> ToolResults[Item]:
    row = view.row_for(event)
    row.outcome = row.outcome or await decisions.settle(event.lease, event.revoke, chat.action_id)
    return wait_for_widget(Item(number=row.number), view)


async def list_again(event: Refreshed, chat: Conversation[Listed]) -> ToolResults[None]:
    return wait_for_widget(None, (await _overview(chat.state))[0])


async def answer_question(
    chat: Conversation[Listed], number: int | None = None, draft: str = ""
) -> ToolResults[Matter]:
    """Open a question that was put to the user, for them to answer with a button. `number` is its place in
    what_needs_me; leave it out for the most pressing. Put what they said to answer, if anything, in `draft`."""
    id = await _pick(chat.state, "question", number)
    (message,) = (await call(ops.messages_history(id=id))).messages
    context = f"{views.since(message.at)} ago, in {message.channel}"
    view = Question(
        id=id, asker=message.sender, context=context, text=message.text, options=message.options, draft=draft
    )
    await update_question(view)
    return _put_to_the_user(Matter(about=views.cut(message.text), outcome=view.outcome), view)


async def update_question(view: Question) -> None:
    view.outcome = await decisions.outcome_of_question(view.id)


async def send_answer(event: Answered, view: Question, chat: Conversation[Listed]) -> ToolResults[None]:
    view.outcome = await decisions.answer(event.model_copy(update={"question": view.id}), chat.action_id)
    return done(None)


async def settle_conflict(chat: Conversation[Listed], number: int | None = None) -> ToolResults[Matter]:
    """Open a conflict over a lease, for the user to leave it or revoke it with a button. You cannot revoke.
    `number` is its place in what_needs_me; leave it out for the most pressing."""
    found = await call(ops.leases_get(id=await _pick(chat.state, "conflict", number)))
    view = views.conflict(found.lease, found.waiters)
    await update_conflict(view)
    return _put_to_the_user(Matter(about=view.title, outcome=view.outcome), view)


async def update_conflict(view: Conflict) -> None:
    view.outcome = await decisions.outcome_of_conflict(view.lease)


async def revoke_lease(event: Confirmed, view: Conflict, chat: Conversation[Listed]) -> ToolResults[None]:
    view.outcome = await decisions.settle(view.lease, True, chat.action_id)
    return done(None)


async def leave_lease(event: Cancelled, view: Conflict, chat: Conversation[Listed]) -> ToolResults[None]:
    view.outcome = await decisions.settle(view.lease, False, chat.action_id)
    return done(None)


def _put_to_the_user(matter: Matter, view: Question | Conflict) -> ToolResults[Matter]:
    if view.outcome:
        return wait_for_widget(matter, view, "This has been decided already. Say so in one sentence, and stop.")
    return wait_for_widget(matter, view, "Only the widget's button counts. Ask the user to press it, and stop.")


async def _overview(listed: Listed) -> tuple[Overview, int]:
    attention = await call(ops.attention_get())
    rows = [views.row(number, need) for number, need in enumerate(attention.needs, 1)]
    listed.items = [(row.kind, row.id) for row in rows]
    await _update_agents(view := Overview(rows=rows, more=attention.more, agents=[]))
    return view, attention.unread


async def _update_agents(view: Overview) -> None:
    found = await call(ops.agents_statuses(limit=MOST_AGENTS))
    view.agents, view.pauses = [views.agent_line(each) for each in found.statuses], [each.text for each in found.pauses]


async def _pick(listed: Listed, kind: Literal["question", "conflict"], number: int | None) -> int:
    if number is None:
        needs = (await call(ops.attention_get())).needs
        first = next((need.message or need.lease for need in needs if need.kind == kind), None)
        if first is None:
            raise Failure("nothing_open", f"There is no open {kind}.", "Tell the user so, and stop.")
        return first.id
    if not (listed.items and 1 <= number <= len(listed.items)):
        raise Failure("no_such_item", f"The list has no item {number}.", "Call what_needs_me, and use its numbers.")
    found, id = listed.items[number - 1]
    if found != kind or id is None:
        steps = {
            "question": "Call answer_question with that number.",
            "conflict": "Call settle_conflict with that number.",
        }
        step = steps.get(found, "Tell the user that it cannot be settled from here, and stop.")
        raise Failure("other_kind", f"Item {number} is not a {kind}.", step)
    return id
