"""What needs the person: the list, one question, and one conflict."""

from contextlib import suppress
from typing import Final, Literal

from pydantic import BaseModel

from iacp.handoff import Conversation, Failure, ToolResults, done, ignored, wait_for_widget
from iacp.protocol import operations as ops
from iacp.protocol.errors import Refusal
from iacp.server.people import decisions, present, views
from iacp.server.people.decisions import Result
from iacp.server.people.views import (
    AgentLine,
    Answered,
    Basis,
    Cancelled,
    Confirmed,
    Conflict,
    Overview,
    Question,
    Refreshed,
    Row,
    Settled,
    Summary,
    Unfolded,
)
from iacp.server.tools.context import call

_TOO_LATE: Final = "It had been settled already."


class Listed(BaseModel):
    """The list as it was last shown, so that "the second one" means what the user sees."""

    items: list[tuple[str, int | None]] | None = None


class Situation(BaseModel):
    needs: list[Summary]
    needs_not_listed: int
    unread_messages: int
    agents: list[AgentLine]
    agent_counts: dict[str, int]
    pauses: list[str]


class Item(BaseModel):
    number: int


class Matter(BaseModel):
    about: str
    outcome: str | None = None


async def what_needs_me(chat: Conversation[Listed]) -> ToolResults[Situation]:
    """Show what the user's agents are doing, and a numbered list of what is stuck until the user acts."""
    view, unread = await _overview(chat.state, [])
    situation = Situation(
        needs=[Summary.model_validate(dict(row), extra="ignore") for row in view.rows],
        needs_not_listed=view.more,
        unread_messages=unread,
        agents=view.agents,
        agent_counts=view.counts,
        pauses=view.pauses,
    )
    step = (
        "The user sees this in a widget, in the hub's order. Say in a sentence or two what comes first, or that "
        "nothing needs them, and stop. If they name an item, call answer_question or settle_conflict with its number."
    )
    return wait_for_widget(situation, view, step)


async def answer_listed(event: Answered, view: Overview, chat: Conversation[Listed]) -> ToolResults[Item]:
    if (row := view.row_for(event)).outcome:
        return ignored(_TOO_LATE)
    if row.is_cut and event.revision in (None, row.shows.revision):
        await read_whole(Unfolded(question=event.question), view)
        return ignored("Only the start of the question was shown. Now all of it is.")
    return await _decided_in_list(await decisions.answer(event, row.at_first, chat.action_id), row, view)


async def settle_listed(event: Settled, view: Overview, chat: Conversation[Listed]) -> ToolResults[Item]:
    if (row := view.row_for(event)).outcome:
        return ignored(_TOO_LATE)
    result = await decisions.settle(event.lease, event.revoke, event, row.at_first, chat.action_id)
    return await _decided_in_list(result, row, view)


async def _decided_in_list(result: Result, row: Row, view: Overview) -> ToolResults[Item]:
    row.outcome = result.outcome
    with suppress(Refusal):  # The decision stands, and must not be reported as failed.
        await present.update_overview(view)
    return wait_for_widget(Item(number=row.number), view) if result.is_by_this_press else ignored(_TOO_LATE)


async def read_whole(event: Unfolded, view: Overview) -> ToolResults[None]:
    view.row_for(event).is_unfolded = True
    await present.update_overview(view)
    return wait_for_widget(None, view)


async def list_again(event: Refreshed, view: Overview, chat: Conversation[Listed]) -> ToolResults[None]:
    return wait_for_widget(None, (await _overview(chat.state, view.rows))[0])


async def answer_question(
    chat: Conversation[Listed], number: int | None = None, draft: str = ""
) -> ToolResults[Matter]:
    """Open a question that was put to the user, for them to answer with a button. `number` is its place in
    what_needs_me; leave it out for the most pressing. Put what they said to answer, if anything, in `draft`."""
    asked = await decisions.message(await _pick(chat.state, "question", number))
    basis = Basis(revision=asked.revision)
    view = Question(id=asked.id, asker=asked.sender, context="", text="", options=[], draft=draft, shows=basis)
    await present.update_question(view)
    return _put_to_the_user(Matter(about=views.cut(view.text), outcome=view.outcome), view)


async def send_answer(event: Answered, view: Question, chat: Conversation[Listed]) -> ToolResults[None]:
    event = event.model_copy(update={"question": view.id})
    return _decided(await decisions.answer(event, view.at_first, chat.action_id), view)


async def settle_conflict(chat: Conversation[Listed], number: int | None = None) -> ToolResults[Matter]:
    """Open a conflict over a lease, for the user to leave it or revoke it with a button. You cannot revoke.
    `number` is its place in what_needs_me; leave it out for the most pressing."""
    view = Conflict(
        lease=await _pick(chat.state, "conflict", number),
        title="",
        text="Revoking ends the whole lease. Its holder is told to stop, and may be in the middle of its work.",
        confirm_label="Revoke for the waiter",
        cancel_label="Leave it",
        is_dangerous=True,
    )
    await present.update_conflict(view)
    return _put_to_the_user(Matter(about=view.title, outcome=view.outcome), view)


async def revoke_lease(event: Confirmed, view: Conflict, chat: Conversation[Listed]) -> ToolResults[None]:
    return _decided(await decisions.settle(view.lease, True, event, view.at_first, chat.action_id), view)


async def leave_lease(event: Cancelled, view: Conflict, chat: Conversation[Listed]) -> ToolResults[None]:
    return _decided(await decisions.settle(view.lease, False, event, view.at_first, chat.action_id), view)


def _decided(result: Result, view: Question | Conflict) -> ToolResults[None]:
    view.outcome = result.outcome
    return done(None) if result.is_by_this_press else ignored(_TOO_LATE)


def _put_to_the_user(matter: Matter, view: Question | Conflict) -> ToolResults[Matter]:
    view.at_first = view.shows
    if view.outcome:
        return wait_for_widget(matter, view, "This has been decided already. Say so in one sentence, and stop.")
    return wait_for_widget(matter, view, "Only the widget's button counts. Ask the user to press it, and stop.")


async def _overview(listed: Listed, earlier: list[Row]) -> tuple[Overview, int]:
    attention = await call(ops.attention_get())
    rows = [views.row(number, need) for number, need in enumerate(attention.needs, 1)]
    at_first = {row.subject: row.at_first for row in earlier if row.number}
    for row in rows:
        row.at_first = at_first.get(row.subject, row.shows)
    listed.items = [(row.kind, row.id) for row in rows]
    await present.update_agents(view := Overview(rows=rows, more=attention.more, agents=[]))
    return view, attention.unread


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
